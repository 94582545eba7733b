#pragma once
#include <vector>

#include "base/timing/sampling.hpp"
#include "bench/limits/traffic.hpp"

namespace spbench {

/// Compiles a source, and keeps its code loaded. It returns null if there is no compiler.
using LoadModule = std::function<const Module*(const std::string& source)>;

/// The ways to move these bytes that may be the fastest on some CPU. It is empty
/// for gathered rows if there is no compiler.
std::vector<TimeCalls> cpu_passes(const Traffic& traffic, const Problem& problem,
                                  const LoadModule& load);

}  // namespace spbench
