#pragma once

#include <exception>
#include <map>
#include <set>

#include "input/load.hpp"
#include "io/byte_sink.hpp"
#include "plan/case_name.hpp"
#include "run/rounds.hpp"
#include "spbench/run.hpp"

namespace spbench {

/// One input of a sweep, and which of its cases are to run.
struct Job {
  std::string input;
  std::string label;
  Shard share{};
  std::optional<std::size_t> order{};  ///< If the names depend on it, and it can be foreseen.
};

/// Runs one set of options on its inputs.
class SweepRunner {
 public:
  /// Throws InputError on bad options.
  SweepRunner(const RunOptions& options, const DoneCases& done, Observer& observer);

  const RunOptions& options() const { return options_; }
  const Environment& environment() const { return environment_; }

  /// The names of a job's cases. Without the file's order, some may stand for several.
  std::vector<std::string> case_names(const Job& job, std::optional<std::size_t> order) const;
  bool names_depend_on_order() const;

  void open_result_file();
  /// A bad operand is thrown, or if other sweeps can go on, fails each input of this one.
  void start(bool is_one_of_several);
  /// Reports a bad input to the observer, and if `records_failure`, as skipped cases too.
  void run(const Job& job, bool records_failure);
  void finish();

 private:
  struct PlannedCase {
    Case which;
    std::string column_modes;
    Record record;

    std::vector<Record> records() const { return with_steps(record, which.problem.op); }
  };

  bool uses(Device device) const;
  std::vector<PlannedCase> plan(const Job& job, std::optional<std::size_t> order,
                                bool is_complex = false) const;
  Record start_record(const Job& job, const Case& which, const std::string& column_modes) const;
  bool is_done(const PlannedCase& planned) const;
  void warn_about_machine();
  void run_matrix(LoadedMatrix& loaded, const Job& job, std::size_t order);
  void report_failure(const Job& job, std::optional<std::size_t> order, const Error& error);

  const RunOptions& options_;
  const DoneCases& done_;
  Observer& observer_;
  Compiler compiler_;
  Environment environment_;
  std::vector<Variant> plugins_;
  std::vector<Kernel> kernels_;
  std::unique_ptr<Operand> operand_;
  std::exception_ptr operand_fault_;
  bool wants_result_ = false;
  std::optional<ByteSink> result_file_;  ///< On the first rank alone.
  std::set<std::string> recorded_;
  bool is_measuring_ = false;
};

}  // namespace spbench
