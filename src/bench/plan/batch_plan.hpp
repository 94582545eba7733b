#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/system/processes.hpp"
#include "bench/plan/earlier_records.hpp"
#include "bench/plan/sweep_plan.hpp"

namespace spbench {

struct Task {
  std::size_t sweep;  ///< Its position in the batch.
  Job job;
  std::vector<std::string> pending{};  ///< The names of its cases that are not done.
  bool is_unforeseen = false;          ///< Only loading it can tell the names of its cases.
};

/// Works out which cases of a batch are left to this shard, without loading anything.
class BatchPlan {
 public:
  /// The batch must be valid, and outlive the object. Throws InputError.
  BatchPlan(const Batch& batch, Observer& observer, const Processes& processes);

  const std::deque<SweepPlan>& sweeps() const { return sweeps_; }
  /// In running order.
  const std::vector<Task>& tasks() const { return tasks_; }
  std::vector<std::string> pending_names() const;
  /// The fingerprints of the earlier records that are ok and still stand, by their names.
  const std::map<std::string, std::optional<std::string>>& done() const { return done_; }
  /// True if the batch is one input, and has no earlier records.
  bool is_lone() const { return is_lone_; }

  /// Throws InputError unless every process would run the same cases.
  void require_one_plan() const;
  /// Gives the observer the environment, the earlier records that stand, and any warnings.
  void announce(Observer& observer) const;

 private:
  void keep_own_shard();
  void find_pending(Task& task);
  void drop_outdated(const Task& task);
  Environment environment() const;

  const Batch& batch_;
  const Processes& processes_;
  EarlierRecords earlier_;
  std::map<std::string, std::optional<std::string>> done_;
  std::deque<SweepPlan> sweeps_;
  std::vector<Task> tasks_;
  bool is_lone_ = false;
};

}  // namespace spbench
