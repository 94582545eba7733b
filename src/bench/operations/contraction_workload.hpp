#pragma once

#include <memory>

#include "bench/measure/preparation.hpp"
#include "bench/measure/workload.hpp"

namespace spbench {

std::unique_ptr<Workload> make_contraction_workload(Preparation& preparation);

}  // namespace spbench
