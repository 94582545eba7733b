#pragma once

#include "measure/operation.hpp"

namespace spbench {

Operation gcn_operation();

}  // namespace spbench
