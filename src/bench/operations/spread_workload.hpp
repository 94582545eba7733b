#pragma once

#include "bench/measure/preparation.hpp"
#include "bench/measure/workload.hpp"

namespace spbench {

/// One kernel under --mpi, where each call includes fetching the operands' rows that it reads.
std::unique_ptr<Workload> make_spread_workload(Preparation& preparation);

}  // namespace spbench
