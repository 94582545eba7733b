#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "bench/plan/sweep_plan.hpp"
#include "bench/run/event.hpp"
#include "bench/run/progress.hpp"
#include "data/input/load.hpp"
#include "data/io/bytes/byte_sink.hpp"

namespace spbench {

/// Loads the inputs of one sweep, runs their cases, and reports all that happens as events.
class SweepRunner {
 public:
  /// Opens the file for `--write-result`. The arguments must outlive the object.
  SweepRunner(const SweepPlan& plan, EventObserver& events);

  /// Reads `--x` and `--with`. A bad one is thrown, or if other sweeps can go on, fails each input
  /// of this one.
  void start(bool is_one_of_several);
  /// Runs what `progress` still lacks. A bad input is reported, and not thrown.
  void run(const Job& job, const Progress& progress);

 private:
  bool is_owed(const PlannedCase& planned, const Progress& progress) const;
  void run_matrix(LoadedMatrix& loaded, const Job& job, std::size_t order,
                  const Progress& progress);

  const SweepPlan& plan_;
  const RunOptions& options_;
  EventObserver& events_;
  std::unique_ptr<OperandSource> operands_;
  std::optional<Matrix> second_tensor_;
  std::exception_ptr operand_fault_;
  bool wants_result_ = false;
  std::optional<ByteSink> result_file_;  ///< On the first process alone.
  bool is_measuring_ = false;
};

}  // namespace spbench
