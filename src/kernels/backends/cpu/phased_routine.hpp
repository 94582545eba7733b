#pragma once

#include <memory>

#include "kernels/backends/cpu/routine.hpp"
#include "kernels/jit/compiler.hpp"

namespace spbench {

/// One of spbench's own kernels: every thread runs its phases in turn. Their code must outlive it.
std::unique_ptr<Routine> phased_routine(const kernel::Phases& phases, int threads);
/// The same for a compiled kernel, whose code it keeps loaded.
std::unique_ptr<Routine> phased_routine(Module module, int threads);

const kernel::Phases& phases_in(const Module& module);

}  // namespace spbench
