#pragma once

#include <memory>

#include "ops/workload.hpp"

namespace spbench::gcn {

/// The layer as a pipeline, in f64 or f32. The matrix must be square.
std::unique_ptr<Workload> make_layer_workload(const CaseContext& context);

}  // namespace spbench::gcn
