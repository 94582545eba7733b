#pragma once

#include <algorithm>
#include <climits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spbench/record.hpp"

namespace spbench {

/// How far each record has come, in this run or in the one that it resumes. It is all that a new
/// worker process needs to go on where the last one stopped.
struct Progress {
  /// The rounds of a record that needs no more, such as one that failed.
  static constexpr int settled = INT_MAX;

  struct Entry {
    int rounds = 0;
    std::optional<std::string> fingerprint;  ///< Of the tensor that it was measured on.
  };

  std::map<std::string, Entry> by_name;

  int rounds_of(const std::string& name) const {
    const auto found = by_name.find(name);
    return found == by_name.end() ? 0 : found->second.rounds;
  }

  /// Of a case, given its own record and those of its steps.
  int rounds_of(const std::vector<Record>& records) const {
    int fewest = settled;
    for (const Record& record : records) fewest = std::min(fewest, rounds_of(record.name));
    return fewest;
  }
};

}  // namespace spbench
