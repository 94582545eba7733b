#include "algorithms/cp/gram.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/blas.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::als {
namespace {

/// W'W is the inverse, without the directions whose eigenvalue is no more than `noise` times the
/// largest.
Gram root_by_eigenvectors(Gram vectors, Index k, double noise) {
  const std::vector<double> eigenvalues = Blas::instance().find_eigenvectors(vectors, k);
  for (Index i = 0; i < k; ++i) {
    const bool counts = eigenvalues[i] > noise * eigenvalues.back();
    const double scale = counts ? 1 / std::sqrt(eigenvalues[i]) : 0;
    for (double& element : std::span(vectors).subspan(i * k, k)) element *= scale;
  }
  return vectors;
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
Inverse invert(const Gram& gram, Index k, Dtype dtype) {
  std::vector<double> scales(k);
  for (Index i = 0; i < k; ++i)
    scales[i] = gram[i * k + i] > 0 ? 1 / std::sqrt(gram[i * k + i]) : 0;
  Gram scaled = gram;
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < k; ++j) scaled[i * k + j] = gram[i * k + j] * scales[i] * scales[j];
  }
  const double noise = 16 * epsilon_of(dtype);
  Gram root = scaled;
  const double reciprocal_condition = Blas::instance().find_inverse_root(root, k);
  if (reciprocal_condition <= noise) root = root_by_eigenvectors(scaled, k, noise);
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < k; ++j) root[i * k + j] *= scales[j];
  }

  // The error of a product with the whole inverse grows with the condition number, in directions
  // that spoil the fit. That of two products with its root does not, but they take longer.
  const View<double> view{root.data(), k, k, false, k};
  Gram other(k * k);
  if (reciprocal_condition > std::cbrt(epsilon_of(dtype))) {
    Blas::instance().multiply(view.transposed(), view, {other.data(), k, k, false, k});
    return {{}, std::move(other)};
  }
  view.for_each({0, k},
                [&](Index position, Index i, Index j) { other[j * k + i] = root[position]; });
  return {std::move(other), std::move(root)};
}

bool is_finite(const Gram& gram) {
  return std::ranges::all_of(gram, [](double element) { return std::isfinite(element); });
}

double power_of_two_near(double number) {
  return std::isnormal(number) ? std::ldexp(1.0, std::ilogb(number)) : 1;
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
