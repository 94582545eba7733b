#pragma once

#include "measure/operation.hpp"

namespace spbench {

Operation cp_operation();

}  // namespace spbench
