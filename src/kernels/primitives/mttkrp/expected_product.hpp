#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

/// The right answer of MTTKRP for one output mode.
Reference expected_product(const ReferenceInput& input);

}  // namespace spbench
