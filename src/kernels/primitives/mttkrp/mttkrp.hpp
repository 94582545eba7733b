// MTTKRP is the matricized tensor times the Khatri-Rao product of the other modes' factors. Its
// operands are a factor for each mode, and a call computes the product for one output mode.
#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

const Primitive& mttkrp_primitive();

inline std::vector<KernelEntry> mttkrp_kernel(Planner plan) {
  return {{&mttkrp_primitive(), std::move(plan)}};
}

}  // namespace spbench
