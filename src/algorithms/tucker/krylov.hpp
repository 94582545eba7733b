// The leading eigenvectors of a matrix that is too large for LAPACK to reduce in reasonable time.
// It is the block Lanczos method with thick restarts, in Davidson's form: LAPACK solves the problem
// within a small basis, and the residuals of that solution extend the basis.
#pragma once

#include <functional>
#include <vector>

#include "algorithms/tucker/dense.hpp"
#include "base/hash.hpp"
#include "base/index.hpp"
#include "data/dense/ruled_operands.hpp"

namespace spbench::hooi {

struct Eigenpairs {
  std::vector<double> values;  ///< They descend. There are none if a number was not finite.
  Dense vectors;               ///< A row for each.
};

/// The vectors by which the basis grows in a step. A few spare ones hasten the last that is wanted.
inline Index block_for(Index wanted) { return round_up(wanted + 2, 4); }

/// Of a positive semi-definite matrix of n x n, which `multiply` multiplies by some columns. n must
/// be at least ten blocks. Each residual ends below `tolerance` times its eigenvalue, or else at
/// the level of rounding.
Eigenpairs find_by_krylov(Index n, Index wanted, double tolerance,
                          const std::function<Dense(const Dense&)>& multiply);

/// From -1 to 1, and the same for the same three numbers.
inline double arbitrary_element(Index stream, Index row, Index column) {
  return to_signed_unit(random_bits(stream, row, column));
}

}  // namespace spbench::hooi
