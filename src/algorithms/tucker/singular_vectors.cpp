#include "algorithms/tucker/singular_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "algorithms/blas.hpp"
#include "algorithms/cp/gram.hpp"
#include "algorithms/tucker/blocked_matrix.hpp"
#include "algorithms/tucker/krylov.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/processes.hpp"
#include "data/dense/view.hpp"
#include "kernels/formats/problem.hpp"
#include "spbench/options.hpp"

namespace spbench::hooi {
namespace {

// In blocks of the Krylov method: the sizes up to which LAPACK takes the whole Gram matrix, and up
// to which forming that matrix costs less than two products with the matrix itself in each step.
constexpr Index most_for_lapack = 12;
constexpr Index most_for_gram = 32;

/// A Gram matrix has the squares of the singular values, so it tells little of a vector whose
/// eigenvalue is less than this share of the largest.
constexpr double resolved_share = 1e-6;

Eigenpairs eigenpairs_of_gram(const BlockedMatrix& matrix, Index wanted, const Factors& factors) {
  const Index n = matrix.columns();
  // An eigenvalue's error is the square of its vector's.
  const double tolerance = std::sqrt(epsilon_of(factors.problem.dtype));
  if (n > most_for_gram * block_for(wanted))
    return find_by_krylov(n, wanted, tolerance,
                          [&](const Dense& some) { return matrix.gram_times(some); });
  Buffer<double> gram = matrix.gram();
  if (n > most_for_lapack * block_for(wanted)) {
    const BlockedMatrix whole({gram.data(), n, n, false, n}, factors);
    return find_by_krylov(n, wanted, tolerance,
                          [&](const Dense& some) { return whole.times(some); });
  }
  Eigenpairs pairs{{}, {wanted, n}};
  if (als::is_finite(gram))
    pairs.values = Blas::instance().find_leading_eigenvectors(gram, pairs.vectors.view());
  return pairs;
}

/// As rows, up to the matrix's rank. After an outlier, it takes the large ones out of the matrix
/// and looks again.
std::optional<Dense> right_vectors(BlockedMatrix matrix, Index wanted, const Factors& factors) {
  const Dense vectors(wanted, matrix.columns());
  Index found = 0;
  for (double noise = 0; found < wanted;) {
    if (found > 0) matrix.leave_out(vectors.view().block({0, found}));
    const Eigenpairs pairs = eigenpairs_of_gram(matrix, wanted - found, factors);
    if (pairs.values.empty()) return std::nullopt;
    const double largest = pairs.values.front();
    if (found == 0) noise = largest * std::pow(1024 * epsilon_of(Dtype::f64), 2);
    if (largest <= noise) break;
    const auto resolved = static_cast<Index>(std::ranges::count_if(pairs.values, [&](double value) {
      return value > std::max(largest * resolved_share, noise);
    }));
    Dense::copy_elements(pairs.vectors.view().block({0, resolved}),
                         vectors.view().block({found, wanted}));
    found += resolved;
  }
  return Dense(vectors.view().block({0, found}));
}

/// By Cholesky's QR, which is repeated unless the columns were nearly orthogonal.
bool orthonormalize(Dense& columns, const Factors& factors) {
  const Index n = columns.columns();
  for (int pass = 0; pass < 4; ++pass) {
    const BlockedMatrix matrix(columns.view(), factors);
    Buffer<double> root = matrix.gram();
    std::vector<double> scales;
    for (Index c = 0; c < n; ++c) scales.push_back(1 / std::sqrt(root[c * n + c]));
    for (Index i = 0; i < n * n; ++i) root[i] = root[i] * scales[i / n] * scales[i % n];
    const double reciprocal_condition =
        als::is_finite(root) ? Blas::instance().find_inverse_root(root, n) : 0;
    if (reciprocal_condition == 0) return false;
    for (Index i = 0; i < n * n; ++i) root[i] *= scales[i % n];
    columns = matrix.times(Dense(View<double>{root.data(), n, n, true, n}));
    if (reciprocal_condition > 0.25) return true;
  }
  return false;
}

/// Arbitrary columns follow the known ones.
Dense completed(Dense known, Index rank, Index stream) {
  if (known.columns() == rank) return known;
  Dense all(known.rows(), rank);
  const View<double> view = all.view();
  view.for_each({0, view.rows}, [&](Index position, Index i, Index c) {
    view.first[position] =
        c < known.columns() ? known.view().at(i, c) : arbitrary_element(stream, i, c);
  });
  return all;
}

}  // namespace

std::optional<Dense> leading_singular_vectors(const Factors& factors, std::size_t mode) {
  const Processes& processes = factors.processes();
  BlockedMatrix product(factors.owned_product(mode), factors.problem.product_width(mode), factors);
  const Index rows = product.rows();
  const Index rank = std::min(factors.problem.factor_width(mode), processes.sum(rows));
  // The Gram matrix of the smaller side gives the vectors of that side.
  const bool is_wide =
      processes.size() == 1 && rows < product.columns() && rows <= most_for_gram * block_for(rank);
  if (is_wide) product.transpose();
  const std::optional<Dense> found =
      right_vectors(product, std::min(rank, product.columns()), factors);
  if (!found) return std::nullopt;

  Dense columns(found->view().transposed());
  if (!is_wide) columns = found->rows() == 0 ? Dense(rows, 0) : product.times(columns);
  columns = completed(std::move(columns), rank, 1 + processes.part());
  if (!orthonormalize(columns, factors)) return std::nullopt;
  return columns;
}

}  // namespace spbench::hooi
