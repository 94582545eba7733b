// The sparse work in an update of CP-APR, which Chi and Kolda call Phi. It is the MTTKRP of a
// tensor whose every value is divided by the model's value there, or by 1e-10 if that is less. The
// model is that of all the factors, so the output mode's own is read too.
#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

const Primitive& poisson_primitive();

}  // namespace spbench
