// TTMc is a chain of tensor-times-matrix products: the tensor times the transposed factor of every
// mode but the output mode. The result has a row for each index of that mode, and a column for each
// combination of the other factors' columns, with later modes varying fastest.
#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

/// Its problem has a rank for each mode, in `core`.
const Primitive& ttmc_primitive();

}  // namespace spbench
