#pragma once

#include "backends/cpu/routine.hpp"
#include "formats/format.hpp"
#include "jit/compiler.hpp"

namespace spbench {

/// Why the variant cannot run on this machine, if so.
std::optional<std::string> obstacle_to(const Variant& variant, const Compiler& compiler);

/// Compiles, or finds, the kernel for a packed matrix, which must outlive the result.
/// Throws KernelError, ResourceError and Unsupported.
std::unique_ptr<Routine> load_routine(const Variant& variant, const PackedMatrix& packed,
                                      const Compiler& compiler);

}  // namespace spbench
