#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::spgemm {

Planner slim_planner();

}  // namespace spbench::spgemm
