// `--op cp`: the CP decomposition by alternating least squares. A call is one iteration.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

const Operation& cp_operation();

}  // namespace spbench
