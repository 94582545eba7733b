// The dense work on a whole factor, in the case's type.
#pragma once
#include <memory>
#include <span>
#include <vector>

#include "algorithms/cp/gram.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::als {

/// What a non-negative update needs beside the product.
struct Descent {
  const Gram& others;  ///< The element-wise product of the other modes' Gram matrices.
  // The model's weights that go with the factor before the update, and after it.
  const std::vector<double>& earlier_weights;
  const std::vector<double>& weights;
};

/// Matrices are row-major, with k columns. The functions need a Team of the problem's size alive.
class FactorUpdate {
 public:
  virtual ~FactorUpdate() = default;

  virtual double largest_magnitude(std::span<const std::byte> matrix) const = 0;
  virtual void divide_columns(Bytes& factor, const std::vector<double>& divisors) const = 0;
  virtual Gram gram_of(Bytes& factor) = 0;
  /// Brings each column's norm near 1, in the factor and in its Gram matrix. Returns the divisors.
  virtual std::vector<double> normalize(Bytes& factor, Gram& gram) const = 0;

  /// Sets the factor to `product` times `inverse`, and returns its Gram matrix. It goes through the
  /// rows in blocks, so that a block is still in the cache when its part of that is taken.
  virtual Gram solve(std::span<const std::byte> product, const Inverse& inverse, Bytes& factor,
                     bool takes_inner_product) = 0;
  /// The same with HALS, which moves the factor from where it is and keeps it at 0 or above.
  virtual Gram descend(std::span<const std::byte> product, const Descent& descent, Bytes& factor,
                       bool takes_inner_product) = 0;
  /// Of the product and the factor in the last of those two, with a weight for each column.
  virtual double inner_product(const std::vector<double>& weights) const = 0;
};

Index rows_in_block(const Problem& problem);

std::unique_ptr<FactorUpdate> make_factor_update(const Problem& problem);

}  // namespace spbench::als
