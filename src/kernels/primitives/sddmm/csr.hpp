// The plain kernels of `--op sddmm`, on the arrays of CSR.
#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::sddmm {

/// `cut` must not cut a row.
Planner rows_planner(CutRule cut);

/// The one that needs no compiler.
Planner reference_planner();

}  // namespace spbench::sddmm
