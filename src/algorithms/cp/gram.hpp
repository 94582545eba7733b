// The small k x k matrices of CP-ALS. They are doubles whatever the case's type.
#pragma once
#include <span>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "spbench/options.hpp"

namespace spbench::als {

/// A factor's transpose times the factor.
using Gram = Buffer<double>;

/// The element-wise product of the matrices, without the one at `left_out`.
Gram product_of(std::span<const Gram> grams, Index left_out = nowhere);

/// A row times the inverse is the row times `first`, if there is one, and then times `last`.
struct Inverse {
  Gram first;
  Gram last;
};

/// For a matrix that is singular as far as the type can tell, it is a generalised inverse that
/// gives a least-squares solution. The matrix must be finite. Throws KernelError.
Inverse invert(const Gram& gram, Index k, Dtype dtype);

bool is_finite(const Gram& gram);

/// 1 for a number that has none.
double power_of_two_near(double number);

/// The squared norm of the model that has these Gram matrices, and a weight for each column.
double model_square(std::span<const Gram> grams, const std::vector<double>& weights);

/// From the squared norms of the tensor and the model, and their inner product.
double fit_of(double tensor_square, double model_square, double inner_product);

}  // namespace spbench::als
