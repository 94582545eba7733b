#pragma once

#include <vector>

#include "backends/backend.hpp"

namespace spbench {

/// The ways to move these bytes that may be the fastest on some CPU. They write `written_byte`. It
/// is empty for gathered rows if there is no compiler.
std::vector<TimeCalls> cpu_passes(const Traffic& traffic, const Problem& problem,
                                  unsigned char written_byte, const LoadModule& load);

}  // namespace spbench
