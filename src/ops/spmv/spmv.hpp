// `--op spmv`: the matrix times a vector.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

const Operation& spmv_operation();

}  // namespace spbench
