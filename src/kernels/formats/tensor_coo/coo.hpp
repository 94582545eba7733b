#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format tensor_coo_format();

/// The arrays of that format with no kernel, for a plugin: each mode's indices, then the values.
Planner plain_coo_planner();
/// The same with one array of indices, which has a row for each entry.
Planner coords_planner();

}  // namespace spbench
