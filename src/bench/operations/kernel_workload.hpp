// The workload of an operation that is one kernel, with a call for each of its outputs.
#pragma once

#include "bench/limits/column_list.hpp"
#include "bench/measure/preparation.hpp"
#include "bench/measure/workload.hpp"

namespace spbench {

class KernelWorkload : public Workload {
 public:
  explicit KernelWorkload(Preparation& preparation);

  void write_operands(const Team& team) override;
  Cost measure_cost(LimitTimer& limits, const Team& team) override;
  void poison(const Team& team) override { harness_->poison(team); }
  CallTimes time_calls(Index calls, const Team& team) override;
  Checked check() override;
  CaseResult result() const override;

 protected:
  const Kernel& kernel() const { return *harness_->kernel(); }
  /// One output as this process reports it.
  virtual EntryView entries_of_output(std::size_t output) const;

  const Preparation& preparation_;
  const Bench& bench_;
  const std::unique_ptr<Harness> harness_;

 private:
  void list_traffic(const Team& team);

  std::vector<Traffic> traffic_;  ///< For each output.
  std::optional<ColumnList> column_list_;
  std::optional<Traffic> gathering_;
};

/// It suits the case's device, and its processes.
std::unique_ptr<Workload> make_kernel_workload(Preparation& preparation);

}  // namespace spbench
