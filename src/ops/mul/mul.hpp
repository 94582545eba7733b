// `--op mul`: each entry times the dense operand's element at the same position.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

const Operation& mul_operation();

}  // namespace spbench
