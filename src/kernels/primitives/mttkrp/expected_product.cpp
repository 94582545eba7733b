#include "kernels/primitives/mttkrp/expected_product.hpp"

#include <array>
#include <limits>
#include <vector>

#include "kernels/reference/slices.hpp"

namespace spbench {

template <class T>
class ExpectedProduct {
 public:
  explicit ExpectedProduct(const ReferenceInput& input)
      : tensor_(*input.sparse.tensor),
        k_(input.problem.k),
        strictness_(input.strictness),
        slices_(tensor_, input.mode) {
    for (std::size_t mode = 0; mode < tensor_.order; ++mode) {
      if (mode != input.mode) inputs_.push_back({mode, input.operands[mode]->as<T>()});
    }
  }

  void write(Range rows, ExpectedElements& target) const {
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Range slice = slices_.positions(row);
      const Index first = (row - rows.begin) * k_;
      Index column = 0;
      for (; column + 16 <= k_; column += 16) write_columns<4, 4>(slice, column, target, first);
      for (; column + 4 <= k_; column += 4) write_columns<1, 4>(slice, column, target, first);
      for (; column < k_; ++column) write_columns<1, 1>(slice, column, target, first);
    }
  }

 private:
  struct Input {
    std::size_t mode;
    const T* factor;
  };

  template <Index Sums, Index Lanes>
  void write_columns(Range slice, Index column, ExpectedElements& target, Index first) const {
    constexpr Index width = Sums * Lanes;
    std::array<ExactSum<T, Lanes>, Sums> sums;
    Terms terms(strictness_);
    for (Index i = slice.begin; i < slice.end; ++i) {
      prefetch(i, column);
      std::array<double, width> product;
      product.fill(1);
      for (const auto [mode, factor] : inputs_) {
        const T* row = factor + tensor_.id(slices_.entries[i], mode) * k_ + column;
#pragma omp simd
        for (Index c = 0; c < width; ++c) product[c] *= row[c];
      }
      const auto value = static_cast<T>(tensor_.values[slices_.entries[i]]);
      terms.add(value);
      for (Index sum = 0; sum < Sums; ++sum) sums[sum].add(value, &product[sum * Lanes]);
    }
    // Each multiplication by a factor rounds once more.
    if (slice.size() > 0) terms.add_roundings(inputs_.size());
    for (Index sum = 0; sum < Sums; ++sum)
      sums[sum].write(terms, target, first + column + sum * Lanes);
    // A partial product may underflow, and a later factor may then magnify what it has lost.
    for (Index c = 0; c < width; ++c) {
      double& bound = target.bounds[first + column + c];
      if (bound > 0) bound += terms.count() * std::numeric_limits<T>::min();
    }
  }

  /// A slice's entries lie anywhere in the tensor, and their rows anywhere in the factors.
  void prefetch(Index i, Index column) const {
    constexpr Index ahead = 8;
    if (i + 2 * ahead >= slices_.entries.size()) return;
    __builtin_prefetch(tensor_.ids_of(slices_.entries[i + 2 * ahead]));
    __builtin_prefetch(&tensor_.values[slices_.entries[i + 2 * ahead]]);
    for (const auto [mode, factor] : inputs_)
      __builtin_prefetch(factor + tensor_.id(slices_.entries[i + ahead], mode) * k_ + column);
  }

  const CooTensor& tensor_;
  Index k_;
  Strictness strictness_;
  std::vector<Input> inputs_;
  SliceLists slices_;
};

Reference expected_product(const ReferenceInput& input) {
  return reference_by_slices<ExpectedProduct>(input);
}

}  // namespace spbench
