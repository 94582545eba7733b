// The records of the run that is being resumed, and which of them still stand.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/system/processes.hpp"
#include "spbench/observer.hpp"

namespace spbench {

class EarlierRecords {
 public:
  explicit EarlierRecords(std::vector<Record> records);

  bool empty() const { return records_.empty(); }

  /// Notes that this run covers the case, so that a record of it which is not ok gives way.
  void claim(const std::string& name);
  /// The same for every case of a tensor whose cases' names cannot be foreseen.
  void claim_tensor(const std::string& label) { claimed_tensors_.insert(label); }

  /// The case's ok record, or null.
  const Record* timed_record(const std::string& name) const;
  /// Has the case run again, because `cause` has changed.
  void outdate(const std::string& name, const std::string& cause);
  void note_unchecked() { ++unchecked_; }
  /// Drops on every process what the first has dropped, since only that one need see the files.
  void follow_first_rank(const Processes& processes);

  /// The fingerprints of the ok records that stand, by their names.
  std::map<std::string, std::optional<std::string>> done() const;
  bool has_failure_on(const std::string& label) const { return failed_tensors_.contains(label); }

  /// Gives the observer the records that stand, and says why others run again.
  void announce(Observer& observer) const;

 private:
  struct Outdated {
    std::size_t count = 0;
    std::string example;
  };

  std::vector<Record> records_;
  std::multimap<std::string, std::size_t> positions_;  ///< By name.
  std::set<std::string> claimed_;
  std::set<std::string> claimed_tensors_;
  std::set<std::string> failed_tensors_;
  std::set<std::string> outdated_names_;
  std::map<std::string, Outdated> outdated_by_cause_;
  std::size_t unchecked_ = 0;
};

}  // namespace spbench
