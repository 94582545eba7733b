// A case's identity, which is known without loading anything. Saved results are matched by it.
#pragma once

#include <string>
#include <vector>

#include "bench/plan/sweep.hpp"

namespace spbench {

/// Each input's tensor name, with as much of its path as tells it from the others.
/// Throws InputError if a path is given twice.
std::vector<std::string> label_inputs(const std::vector<std::string>& paths);

/// A record that has only the fields that say which case it is.
Record identify(const std::string& tensor, const Case& which, const RunOptions& options);

}  // namespace spbench
