// spbench's kernels copy an operand that is stored by columns into rows, inside the timed call.
// A library gets the same chance: it is tried with and without such copies, and the fastest way
// runs.
#pragma once

#include <memory>

#include "kernels/backends/cpu/routine.hpp"

namespace spbench {

/// The arguments but for the compiler must outlive it. Throws as `plugin_routine` does.
std::unique_ptr<Routine> library_routine(const KernelParts& parts, const Compiler& compiler);

}  // namespace spbench
