// `--op sddmm`: each entry A(i, j) times the dot product of row i of U and row j of V.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

const Operation& sddmm_operation();

}  // namespace spbench
