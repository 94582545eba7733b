#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::cuda {

Planner slim_planner();

}  // namespace spbench::cuda
