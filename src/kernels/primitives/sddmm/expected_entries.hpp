#pragma once

#include "kernels/primitive.hpp"

namespace spbench::sddmm {

/// The right answer for some entries of the result.
void expect_entries(const ReferenceInput& input, Range entries, ExpectedElements& target);

}  // namespace spbench::sddmm
