#pragma once

#include "kernels/backends/cpu/routine.hpp"

namespace spbench {

/// The format must be the plain one. `seen` is its problem, with the layout in which the calls
/// will bring the dense matrices. Throws KernelError, ResourceError and Unsupported.
std::unique_ptr<Routine> plugin_routine(const KernelParts& parts, const Problem& seen,
                                        const Compiler& compiler);

/// Compiles and loads it without a tensor, and throws the same. `order` is 0 for a matrix.
void try_loading_plugin(const Variant& variant, const Primitive& primitive, Problem problem,
                        std::size_t order, const Compiler& compiler);

}  // namespace spbench
