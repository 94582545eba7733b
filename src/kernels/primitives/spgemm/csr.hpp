// Both matrices as plain CSR, which libraries and plugins get too.
#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::spgemm {

enum class Split { by_rows, by_products };

Planner gustavson_planner(Split split);
/// The same kernel, linked into the program.
Planner reference_planner();

}  // namespace spbench::spgemm
