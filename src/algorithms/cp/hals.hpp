// Hierarchical alternating least squares, for a non-negative factor. Each column in turn takes the
// best values at 0 or above, given all the others. Rows are independent, so a few at a time go
// through all the sweeps together, in vectors.
#pragma once

#include <vector>

#include "algorithms/cp/gram.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/dense/view.hpp"

namespace spbench::als {

/// One sweep leaves the columns far from their best. But its cost grows with the square of the
/// rank, and an MTTKRP's only with the rank.
inline Index hals_sweeps(Index k) { return std::clamp<Index>(160 / k, 2, 5); }

template <class T>
class Hals {
 public:
  static constexpr Index most_rows_abreast = 256 / sizeof(T);
  static Index spare_size(Index k) { return 2 * k * most_rows_abreast; }

  /// The arguments are the members of a Descent.
  Hals(const Gram& others, const std::vector<double>& earlier_weights,
       const std::vector<double>& weights);

  /// Writes the new rows of `factor` to `improved`.
  void improve(View<T> product, View<T> factor, View<T> improved, T* spare) const;

  Index k;
  // The best value of column c is its product times `product_scales[c]`, plus each column j times
  // `couplings[c * k + j]`.
  std::vector<T> product_scales;
  Buffer<T> couplings;
  std::vector<T> start_scales;  ///< From the earlier weights to the new ones.
};

}  // namespace spbench::als
