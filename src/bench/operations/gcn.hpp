#pragma once

#include "bench/measure/operation.hpp"

namespace spbench {

Operation gcn_operation();

}  // namespace spbench
