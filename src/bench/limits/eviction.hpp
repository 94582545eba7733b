#pragma once
#include "base/timing/sampling.hpp"
#include "kernels/kernel.hpp"

namespace spbench {

/// For `--cold`. On the CPU it reads several times what the caches of the kernel's Team hold, which
/// also works on memory that only the kernel knows of. Throws OutOfMemory.
Evict evictor_for(const Kernel& kernel);

}  // namespace spbench
