#include "ops/cp/gram.hpp"

#include <algorithm>
#include <cmath>

#include "ops/blas.hpp"

namespace spbench::als {
namespace {

/// Leaves out the directions whose eigenvalue is no more than `noise` times the largest.
Gram invert_by_eigenvectors(Gram vectors, Index k, double noise) {
  const Blas& blas = Blas::instance();
  const std::vector<double> eigenvalues = blas.find_eigenvectors(vectors, k);
  for (Index i = 0; i < k; ++i) {
    const bool counts = eigenvalues[i] > noise * eigenvalues.back();
    const double scale = counts ? 1 / std::sqrt(eigenvalues[i]) : 0;
    for (double& element : std::span(vectors).subspan(i * k, k)) element *= scale;
  }
  Gram inverse(k * k);
  const View<double> scaled{vectors.data(), k, k, false, k};
  blas.multiply(scaled.transposed(), scaled, {inverse.data(), k, k, false, k});
  return inverse;
}

}  // namespace

Gram product_of(std::span<const Gram> grams, Index left_out) {
  Gram product(grams.front().size(), 1);
  for (Index mode = 0; mode < grams.size(); ++mode) {
    if (mode == left_out) continue;
    for (Index i = 0; i < product.size(); ++i) product[i] *= grams[mode][i];
  }
  return product;
}

// The matrix is first scaled to a diagonal of ones. That has the effect of normalising the factors'
// columns, without a pass over the factors.
Gram invert(const Gram& gram, Index k, double epsilon) {
  std::vector<double> scales(k);
  for (Index i = 0; i < k; ++i)
    scales[i] = gram[i * k + i] > 0 ? 1 / std::sqrt(gram[i * k + i]) : 0;
  const auto scaled = [&](Gram matrix) {
    for (Index i = 0; i < k; ++i) {
      for (Index j = 0; j < k; ++j) matrix[i * k + j] = matrix[i * k + j] * scales[i] * scales[j];
    }
    return matrix;
  };
  const double noise = 16 * epsilon;
  Gram inverse = scaled(gram);
  if (!Blas::instance().invert_definite(inverse, k, noise))
    inverse = invert_by_eigenvectors(scaled(gram), k, noise);
  return scaled(inverse);
}

double model_square(std::span<const Gram> grams, const std::vector<double>& weights) {
  const Gram product = product_of(grams);
  double square = 0;
  for (Index i = 0; i < product.size(); ++i)
    square += weights[i / weights.size()] * product[i] * weights[i % weights.size()];
  return square;
}

double fit_of(double tensor_square, double model_square, double inner_product) {
  return 1 - std::sqrt(std::abs(tensor_square + model_square - 2 * inner_product) / tensor_square);
}

}  // namespace spbench::als
