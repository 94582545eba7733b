#pragma once

#include "formats/format.hpp"

namespace spbench::cuda {

enum class RowShare { one_team, by_mean_length };

Planner rows_planner(RowShare share);
Planner merge_planner();

}  // namespace spbench::cuda
