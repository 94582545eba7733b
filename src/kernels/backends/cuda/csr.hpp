#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::cuda {

enum class RowThreads { one_team, by_mean_length };

Planner rows_planner(RowThreads row_threads);
Planner merge_planner();

}  // namespace spbench::cuda
