// The element-wise product of the matrix and a dense operand.
#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

const Primitive& mul_primitive();

}  // namespace spbench
