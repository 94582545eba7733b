// The rounding bound grows with the square of a sum's length, so on a long f32 row of real values
// even 0 would pass. A sparse probe is an operand that is 0 almost everywhere. Each sum then has
// few terms, and its bound is tight.
#pragma once

#include <memory>
#include <vector>

#include "base/system/processes.hpp"
#include "data/dense/operand.hpp"
#include "data/tensor/coo_tensor.hpp"

namespace spbench {

using SparseProbes = std::vector<std::shared_ptr<const OperandSource>>;

// Both give none if the sums are short, or if the probe of small integers is exact already. Every
// process must call them, and all get the same probes.

/// For the matrix times an operand of `k` columns.
SparseProbes sparse_probes_for(const Matrix& matrix, Dtype dtype, Index k,
                               const Processes& processes);

/// For MTTKRP in any mode. `tensor` was made from `matrix`.
SparseProbes sparse_probes_for(const CooTensor& tensor, const Matrix& matrix, Dtype dtype, Index k,
                               const Processes& processes);

}  // namespace spbench
