// Holds a Tucker model to what its decomposition claims, with neither a kernel nor BLAS.
#pragma once

#include <vector>

#include "algorithms/tucker/hooi.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "bench/check/decomposition_check.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {

/// The factors must be orthonormal, the core must be the tensor's projection onto them, and no
/// iteration may have made the fit worse. Under MPI, every process must call it.
CheckedModel check_model(const hooi::Hooi& method);

/// The projection of a process's entries onto the factors.
struct ExpectedCore {
  Buffer<double> elements;
  Buffer<double> bounds;  ///< On what rounding may do to each.

  ExpectedCore(const SparseInput& input, const Problem& problem,
               const std::vector<const Bytes*>& factors);

  double fit(double tensor_square) const;
};

/// How far a Gram matrix is from the identity, in the first `columns` of its `rank`.
double distance_from_identity(const Buffer<double>& gram, Index rank, Index columns);

}  // namespace spbench
