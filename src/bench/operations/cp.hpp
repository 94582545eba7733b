#pragma once

#include "bench/measure/operation.hpp"

namespace spbench {

Operation cp_operation();

}  // namespace spbench
