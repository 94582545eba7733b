#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format tensor_coo_format();

/// The arrays of that format with no kernel, for a plugin: each mode's indices, then the values.
Planner plain_coo_planner();

}  // namespace spbench
