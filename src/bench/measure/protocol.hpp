// The one way in which a case is measured, whatever its operation, its device and its processes:
// prepare and probe its kernels, take samples in turn with the limits, and check the result.
#pragma once

#include <memory>
#include <span>

#include "bench/measure/bench.hpp"
#include "bench/measure/preparation.hpp"
#include "bench/measure/workload.hpp"

namespace spbench {

class Protocol {
 public:
  /// The arguments are those of a Preparation.
  Protocol(Bench& bench, const Matrix& matrix, Case which, Record& record, Probing probing);

  /// A wrong result becomes the record's status. Any other fault is thrown.
  void run();
  /// Frees all that a plugin or a device holds for the case.
  void unload_kernels();

  // For a case that is ok.
  /// False for a rival that has timed itself.
  bool has_result() const { return workload_ != nullptr; }
  CaseResult result() const { return workload_->result(); }
  /// Turns copies of the whole's record into those of the steps.
  void record_steps(std::span<Record> steps) const;

 private:
  void sample();
  double time_calls(Index calls, const Team& team);
  void check();
  void end_as_wrong(const CheckResult& verdict, const std::string& circumstance = {});
  void record_figures();
  /// Of one call, for each sample.
  Samples samples_of(const std::function<double(const CallTimes&)>& part) const;

  Preparation preparation_;
  Bench& bench_;
  Record& record_;
  std::unique_ptr<Workload> workload_;
  std::vector<CallTimes> batches_;  ///< Sampled or not.
  Samples samples_;
  Cost cost_;
  Checked checked_;
};

}  // namespace spbench
