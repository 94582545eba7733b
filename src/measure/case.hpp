#pragma once

#include <string>
#include <vector>

#include "formats/registry.hpp"
#include "ops/operation.hpp"

namespace spbench {

/// One kernel doing one operation in one way. It needs no tensor.
struct Case {
  const Operation* op = nullptr;
  Kernel kernel;
  Problem problem;
  Reorder reorder = Reorder::none;
};

/// Equal for the cases on one matrix that have the same right answer.
std::string work_of(const Case& which);

/// A case's records: its own, and for a pipeline then a copy for each step, named after it.
std::vector<Record> with_steps(const Record& whole, const Operation& op);

}  // namespace spbench
