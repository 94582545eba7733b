// `--op mttkrp`: the matricized tensor times the Khatri-Rao product of the other modes' factors.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

const Operation& mttkrp_operation();

}  // namespace spbench
