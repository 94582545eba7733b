#pragma once
#include <optional>
#include <string>
#include <vector>

#include "bench/measure/bench.hpp"
#include "bench/plan/sources.hpp"
#include "spbench/run.hpp"

namespace spbench {

/// One input of a sweep, and which of its cases are to run.
struct Job {
  std::string input;
  std::string label;
  Shard shard{};
  std::optional<std::size_t> order{};  ///< If the names depend on it, and it can be foreseen.
};

struct PlannedCase {
  Case which;
  std::string column_modes;  ///< As in the case's name, so empty for the default.
  Record record;             ///< It has what is known without loading.

  std::vector<Record> records() const { return with_steps(record, which); }
};

/// One set of options, with the kernels and the compiler that they select. It loads no tensor.
class SweepPlan {
 public:
  /// Throws InputError on bad options.
  SweepPlan(RunOptions options, Observer& observer);
  SweepPlan(const SweepPlan&) = delete;
  SweepPlan& operator=(const SweepPlan&) = delete;

  const RunOptions& options() const { return options_; }
  MeasureOptions measure_options() const;
  const Compiler& compiler() const { return compiler_; }
  const Environment& environment() const { return environment_; }
  Sources& sources() const { return sources_; }

  /// Without the file's order, some may stand for several. Throws InputError if the options do not
  /// suit a file of that order.
  std::vector<PlannedCase> cases(const Job& job, std::optional<std::size_t> order,
                                 bool is_complex = false) const;
  /// Of those cases and their steps.
  std::vector<std::string> case_names(const Job& job, std::optional<std::size_t> order) const;
  bool names_depend_on_order() const;

  void warn_about_machine(Observer& observer) const;

 private:
  bool uses(Device device) const;
  void add_libraries();
  void warn_about_counters(Observer& observer) const;
  Record start_record(const Job& job, const Case& which, const RunOptions& flattened) const;

  RunOptions options_;
  Compiler compiler_;
  mutable Sources sources_{options_, compiler_};
  Environment environment_;
  std::vector<Registration> plugins_;
  std::vector<KernelChoice> kernels_;
};

}  // namespace spbench
