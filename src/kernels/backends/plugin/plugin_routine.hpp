#pragma once

#include "kernels/backends/cpu/routine.hpp"

namespace spbench {

/// The format must be the plain one. `seen` is its problem, with the layout in which the calls
/// will bring the dense matrices. Throws KernelError, ResourceError and Unsupported.
std::unique_ptr<Routine> plugin_routine(const KernelParts& parts, const Problem& seen,
                                        const Compiler& compiler);

}  // namespace spbench
