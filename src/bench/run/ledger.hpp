#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/plan/batch_plan.hpp"
#include "bench/run/event.hpp"
#include "bench/run/progress.hpp"

namespace spbench {

/// Watches over each case of a run that has no worker process, and so would end with it.
class CaseGuard {
 public:
  virtual ~CaseGuard() = default;

  /// `unreported` are the other cases of this matrix as far as their rounds have come, and
  /// `at_risk` are this one's records, unmeasured.
  virtual void arm(const std::vector<Record>& unreported, const std::vector<Record>& at_risk,
                   std::optional<double> timeout_seconds) = 0;
  virtual void disarm() = 0;
};

/// Keeps the records of a run. It pools their rounds, hands each to the observer once it is final,
/// and sees to it that no case that was asked for goes unreported.
class Ledger {
 public:
  /// The arguments must outlive the object.
  Ledger(const BatchPlan& plan, Observer& observer, CaseGuard* guard = nullptr);

  /// The events that follow are about this task.
  void begin(const Task& task);
  void take(const Event& event);
  /// After the last task.
  void finish();

  const Progress& progress() const { return progress_; }
  /// False once a case of that sweep has given a right result.
  bool awaits_result(std::size_t sweep) const { return !right_sweeps_.contains(sweep); }

  // For a task whose worker process has gone.
  bool is_in_case() const { return !at_risk_.empty(); }
  bool is_in_matrix() const { return !matrix_names_.empty(); }
  void fail_case(const std::string& reason);
  /// Also ends the matrix, if it has no case left.
  bool has_cases_left();
  /// Reports the error, and the task's remaining cases as skipped.
  void fail_input(const Error& error);

 private:
  const SweepPlan& sweep() const { return plan_.sweeps()[task_->sweep]; }
  bool is_owed(const std::string& name) const;
  void start_case(const Event& event);
  void end_case(const std::vector<Record>& records);
  std::vector<Record> pooled() const;
  void report_held();
  void end_matrix();

  const BatchPlan& plan_;
  Observer& observer_;
  CaseGuard* guard_;
  Progress progress_;
  std::set<std::size_t> right_sweeps_;

  const Task* task_ = nullptr;
  std::optional<std::size_t> order_;
  bool has_lost_a_case_ = false;
  std::vector<std::string> matrix_names_;  ///< Of the records on the current matrix, in order.
  std::map<std::string, std::vector<Record>> held_;  ///< Their rounds, if there are several.
  std::vector<Record> at_risk_;
};

}  // namespace spbench
