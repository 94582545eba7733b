#include "algorithms/tucker/krylov.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algorithms/blas.hpp"
#include "algorithms/cp/gram.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/memory.hpp"
#include "data/dense/view.hpp"
#include "kernels/formats/problem.hpp"
#include "spbench/options.hpp"

namespace spbench::hooi {
namespace {

constexpr Index most_blocks = 7;
constexpr Index blocks_after_restart = 3;
/// Eigenvalues that take longer to tell apart are so close that either vector fits as well.
constexpr int most_steps = 300;

double dot(const double* a, const double* b, Index n) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

void subtract(double* row, double scale, const double* other, Index n) {
#pragma omp simd
  for (Index i = 0; i < n; ++i) row[i] -= scale * other[i];
}

Dense product_of(View<double> a, View<double> b) {
  Dense product(a.rows, b.columns);
  Blas::instance().multiply(a, b, product.view());
  return product;
}

class Subspace {
 public:
  Subspace(Index n, Index block)
      : n_(n),
        block_(block),
        basis_(most_blocks * block, n),
        images_(basis_.rows(), n),
        projected_(basis_.rows(), basis_.rows()) {}

  /// Adds what is new in these rows, and spoils them. Returns false if that is nothing.
  bool extend(View<double> fresh, const std::function<Dense(const Dense&)>& multiply) {
    for (int pass = 0; pass < 2 && fresh.rows > 0; ++pass) fresh = orthonormalized(fresh);
    if (fresh.rows == 0) return false;
    const Range added{size_, size_ + fresh.rows};
    size_ = added.end;
    Dense::copy_elements(fresh, basis_.view().block(added));
    Dense images = multiply(Dense(fresh.transposed()));
    // So that the squares of the residuals stay in range.
    if (added.begin == 0)
      scale_ = als::power_of_two_near(
          std::abs(std::ranges::max(images.elements(), {}, [](double x) { return std::abs(x); })));
    for (double& element : images.elements()) element /= scale_;
    Dense::copy_elements(images.view().transposed(), images_.view().block(added));
    const Dense part = product_of(used(basis_), images.view());
    Dense::copy_elements(part.view().transposed(), projected_.view().block(added));
    return true;
  }

  /// The best pairs within the basis, and their residuals. It then makes room for another block.
  std::pair<Eigenpairs, Dense> solve() {
    const bool is_full = size_ + block_ > basis_.rows();
    Buffer<double> small(size_ * size_);
    for (Index i = 0; i < size_; ++i) {
      for (Index j = 0; j <= i; ++j)
        small[i * size_ + j] = small[j * size_ + i] = projected_.view().at(i, j);
    }
    if (!als::is_finite(small)) return {{{}, {0, n_}}, {0, n_}};
    const Dense mixtures(std::min(size_, is_full ? blocks_after_restart * block_ : block_), size_);
    std::vector<double> values = Blas::instance().find_leading_eigenvectors(small, mixtures.view());
    Dense vectors = product_of(mixtures.view(), used(basis_));
    Dense residuals = product_of(mixtures.view(), used(images_));
    if (is_full) restart_from(values, vectors, residuals);
    for (Index i = 0; i < values.size(); ++i)
      subtract(&residuals.view().at(i, 0), values[i], &vectors.view().at(i, 0), n_);
    return {Eigenpairs{std::move(values), std::move(vectors)}, std::move(residuals)};
  }

  /// What the matrix has been divided by.
  double scale() const { return scale_; }

 private:
  View<double> used(const Dense& rows) const { return rows.view().block({0, size_}); }

  /// Against the basis and each other. A row of which almost nothing is left is dropped.
  View<double> orthonormalized(View<double> rows) const {
    std::vector<double> squares;
    for (Index i = 0; i < rows.rows; ++i)
      squares.push_back(dot(&rows.at(i, 0), &rows.at(i, 0), n_));
    if (size_ > 0) {
      Dense parts = product_of(rows, used(basis_).transposed());
      for (double& part : parts.elements()) part = -part;
      Blas::instance().multiply(parts.view(), used(basis_), rows, true);
    }
    Index kept = 0;
    at_full_speed([&] {
      for (Index i = 0; i < rows.rows; ++i) {
        double* row = &rows.at(i, 0);
        for (Index j = 0; j < kept; ++j)
          subtract(row, dot(row, &rows.at(j, 0), n_), &rows.at(j, 0), n_);
        const double square = dot(row, row, n_);
        if (square <= 1e-20 * squares[i]) continue;
        std::ranges::transform(row, row + n_, &rows.at(kept++, 0),
                               [scale = 1 / std::sqrt(square)](double x) { return x * scale; });
      }
    });
    return rows.block({0, kept});
  }

  void restart_from(const std::vector<double>& values, const Dense& vectors, const Dense& images) {
    size_ = values.size();
    Dense::copy_elements(vectors.view(), basis_.view());
    Dense::copy_elements(images.view(), images_.view());
    std::ranges::fill(projected_.elements(), 0);
    for (Index i = 0; i < size_; ++i) projected_.view().at(i, i) = values[i];
  }

  Index n_;
  Index block_;
  Index size_ = 0;
  double scale_ = 1;
  Dense basis_;      ///< Orthonormal rows.
  Dense images_;     ///< Each of those times the matrix.
  Dense projected_;  ///< The matrix within the basis, on and below the diagonal.
};

/// Moves the residuals that are still too large to the front. Returns none if every wanted pair is
/// good.
View<double> unfinished(const std::vector<double>& values, View<double> residuals, Index wanted,
                        double tolerance) {
  const double noise = 256 * epsilon_of(Dtype::f64) * values.front();
  Index count = 0;
  for (Index i = 0; i < std::min(values.size(), block_for(wanted)) && (i < wanted || count > 0);
       ++i) {
    const double* row = &residuals.at(i, 0);
    if (std::sqrt(dot(row, row, residuals.columns)) <= std::max(tolerance * values[i], noise))
      continue;
    if (count < i) std::copy_n(row, residuals.columns, &residuals.at(count, 0));
    ++count;
  }
  return residuals.block({0, count});
}

}  // namespace

// The start is random. The last iteration's vectors would save a few steps, but might lie wholly
// within one part of a tensor that falls into several.
Eigenpairs find_by_krylov(Index n, Index wanted, double tolerance,
                          const std::function<Dense(const Dense&)>& multiply) {
  Subspace subspace(n, block_for(wanted));
  const Dense start(block_for(wanted), n);
  const View<double> first = start.view();
  first.for_each({0, first.rows}, [&](Index position, Index i, Index j) {
    first.first[position] = arbitrary_element(0, i, j);
  });
  subspace.extend(first, multiply);
  for (int step = 1;; ++step) {
    auto [pairs, residuals] = subspace.solve();
    if (!pairs.values.empty() && step < most_steps &&
        subspace.extend(unfinished(pairs.values, residuals.view(), wanted, tolerance), multiply))
      continue;
    pairs.values.resize(std::min(pairs.values.size(), wanted));
    for (double& value : pairs.values) value *= subspace.scale();
    return std::move(pairs);
  }
}

}  // namespace spbench::hooi
