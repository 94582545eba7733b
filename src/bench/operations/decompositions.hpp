// The operations in which a call is one iteration of a decomposition.
#pragma once

#include "bench/measure/operation.hpp"

namespace spbench {

Operation cp_operation();
Operation tucker_operation();
Operation cp_apr_operation();

}  // namespace spbench
