#pragma once

#include <vector>

#include "backends/backend.hpp"

namespace spbench {

/// The ways to move these bytes that may be the fastest on some CPU. It is empty
/// for gathered rows if there is no compiler.
std::vector<TimeCalls> cpu_passes(const Traffic& traffic, const Problem& problem,
                                  const LoadModule& load);

}  // namespace spbench
