#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

/// The right answer for some rows of the matrix times its one operand.
void expect_product_rows(const ReferenceInput& input, Range rows, ExpectedElements& target);

}  // namespace spbench
