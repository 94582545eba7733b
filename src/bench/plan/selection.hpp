// From options to the kernels that run.
#pragma once

#include <span>

#include "kernels/registry.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// The kernels that the options select, of the registry and of the user's `plugins`, which must
/// outlive them. Throws InputError.
std::vector<KernelChoice> select_kernels(const RunOptions& options, bool has_compiler,
                                         Observer& observer,
                                         std::span<const Registration> plugins = {});

}  // namespace spbench
