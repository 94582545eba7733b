#pragma once

#include "kernels/backends/backend.hpp"

namespace spbench {

/// Runs spbench's own kernels, the libraries and the plugins on the host's OpenMP threads.
const Backend& cpu_backend();

}  // namespace spbench
