#pragma once

#include "kernels/backends/backend.hpp"

namespace spbench {

/// Runs kernels on an NVIDIA GPU. The host packs, fills the operand and checks, on all its CPUs.
const Backend& cuda_backend();

}  // namespace spbench
