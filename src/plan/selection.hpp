// From options to the kernels that run.
#pragma once

#include <span>

#include "backends/kernels.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// The kernels that the options select, of the registry and of the user's `plugins`, which must
/// outlive them. Throws InputError.
std::vector<Kernel> select_kernels(const RunOptions& options, bool has_compiler, Observer& observer,
                                   std::span<const Variant> plugins = {});

}  // namespace spbench
