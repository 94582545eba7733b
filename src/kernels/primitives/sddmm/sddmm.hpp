// SDDMM is each entry A(i, j) times the dot product of row i of U and row j of V.
#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

const Primitive& sddmm_primitive();

}  // namespace spbench
