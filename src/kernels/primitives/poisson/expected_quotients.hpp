#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

/// The right answer of CP-APR's update for one output mode. The factors must be whole or
/// non-negative, so that the model's value loses no digits.
Reference expected_quotients(const ReferenceInput& input);

}  // namespace spbench
