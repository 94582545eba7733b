// From options to the kernels that run.
#pragma once

#include <span>

#include "formats/registry.hpp"
#include "jit/compiler.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// Those of every device, the CPU's first.
std::vector<Kernel> registered_kernels();

/// True for the one that runs if only its format and device are named.
bool is_usual(const Kernel& kernel);

/// Why it cannot run on this machine, if so.
std::optional<std::string> obstacle_to(const Kernel& kernel, const Compiler& compiler);

/// The kernels that the options select, of the registry and of the user's `plugins`, which must
/// outlive them. Throws InputError.
std::vector<Kernel> select_kernels(const RunOptions& options, bool has_compiler, Observer& observer,
                                   std::span<const Variant> plugins = {});

}  // namespace spbench
