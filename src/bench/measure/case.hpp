#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/parse.hpp"
#include "bench/measure/operation.hpp"
#include "kernels/registry.hpp"

namespace spbench {

/// One kernel doing one operation in one way. It needs no tensor.
struct Case {
  const Operation* op = nullptr;
  KernelChoice kernel;
  Problem problem;
  Reorder reorder = Reorder::none;
  /// The values of the operation's own options by name, also those that are at their default.
  std::map<std::string, std::string> settings{};

  bool wants_steps = false;  ///< An algorithm's steps get records, even if they do not always.

  /// Empty for an option that has no value unless it is given.
  template <class Number>
  std::optional<Number> setting(const std::string& name) const {
    const auto found = settings.find(name);
    if (found == settings.end()) return std::nullopt;
    return parse_number<Number>(found->second);
  }
};

/// Equal for the cases on one matrix that have the same right answer.
std::string work_of(const Case& which);

/// A case's own record, and then a copy for each step that gets one, named after the step.
std::vector<Record> with_steps(const Record& whole, const Case& which);

}  // namespace spbench
