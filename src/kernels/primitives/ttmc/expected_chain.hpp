#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

/// The right answer of TTMc for one output mode.
Reference expected_chain(const ReferenceInput& input);

}  // namespace spbench
