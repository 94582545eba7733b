// SpMM is the matrix times a dense matrix of k columns, and SpMV is the matrix times a vector.
#pragma once

#include "kernels/primitive.hpp"

namespace spbench {

const Primitive& spmv_primitive();
const Primitive& spmm_primitive();

/// A variant's kernels for both.
std::vector<KernelEntry> product_kernels(const Planner& plan, bool reads_any_operand = false);

}  // namespace spbench
