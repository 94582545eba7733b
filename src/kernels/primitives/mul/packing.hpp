// The kernels of `--op mul`, on the plain arrays of CSR and COO.
#pragma once

#include "kernels/formats/triplet.hpp"

namespace spbench {

Planner mul_planner(RowStorage row_storage, CutRule cut);

/// The one that needs no compiler.
Planner mul_reference_planner();

}  // namespace spbench
