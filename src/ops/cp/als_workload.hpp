#pragma once

#include <memory>

#include "ops/workload.hpp"

namespace spbench::als {

std::unique_ptr<Workload> make_als_workload(const CaseContext& context);

}  // namespace spbench::als
