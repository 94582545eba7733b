// `--op gcn`: one layer of a graph network, forward and backward.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

const Operation& gcn_operation();

}  // namespace spbench
