#pragma once

#include <memory>

#include "backends/cpu/routine.hpp"
#include "jit/compiler.hpp"

namespace spbench {

/// One of spbench's own kernels: every thread runs its phases in turn. `module` holds the code,
/// unless that is built in.
std::unique_ptr<Routine> phased_routine(const kernel::Phases& phases, int threads,
                                        std::optional<Module> module = std::nullopt);

}  // namespace spbench
