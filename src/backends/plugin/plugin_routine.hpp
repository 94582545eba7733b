#pragma once

#include "backends/cpu/routine.hpp"
#include "backends/plugin/plugin.hpp"

namespace spbench {

/// `csr` must be plain CSR. Throws KernelError, ResourceError and Unsupported.
std::unique_ptr<Routine> plugin_routine(const Variant& variant, const PackedMatrix& packed,
                                        const Compiler& compiler);

}  // namespace spbench
