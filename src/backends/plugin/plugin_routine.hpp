#pragma once

#include "backends/cpu/routine.hpp"
#include "backends/plugin/plugin.hpp"

namespace spbench {

/// `packed` must be plain CSR or COO. `seen` is its problem, with the layout in which the calls
/// will bring the dense matrices. Throws KernelError, ResourceError and Unsupported.
std::unique_ptr<Routine> plugin_routine(const Variant& variant, const PackedMatrix& packed,
                                        const Problem& seen, const Compiler& compiler);

}  // namespace spbench
