#include "kernels/primitives/mttkrp/expected_product.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <numeric>

#include "base/modern_cpu.hpp"

namespace spbench {
namespace {

template <class T>
class ExpectedProduct {
 public:
  ExpectedProduct(const CooTensor& tensor, std::size_t output,
                  const std::vector<const Bytes*>& factors, Index k, Strictness strictness)
      : tensor_(tensor),
        k_(k),
        strictness_(strictness),
        ends_(tensor.slice_sizes(output)),
        entries_(tensor.nnz()) {
    for (std::size_t mode = 0; mode < tensor.order; ++mode) {
      if (mode != output) inputs_.push_back({mode, factors[mode]->as<T>()});
    }
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), Index{0});
    for (Index entry = 0; entry < tensor.nnz(); ++entry)
      entries_[ends_[tensor.id(entry, output)]++] = entry;
  }

  void write(Range rows, ExpectedElements& target) const {
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Range slice{row == 0 ? 0 : ends_[row - 1], ends_[row]};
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
        const T* row = factor + tensor_.id(entries_[i], mode) * k_ + column;
#pragma omp simd
        for (Index c = 0; c < width; ++c) product[c] *= row[c];
      }
      const auto value = static_cast<T>(tensor_.values[entries_[i]]);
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
    if (i + 2 * ahead >= entries_.size()) return;
    __builtin_prefetch(tensor_.ids_of(entries_[i + 2 * ahead]));
    __builtin_prefetch(&tensor_.values[entries_[i + 2 * ahead]]);
    for (const auto [mode, factor] : inputs_)
      __builtin_prefetch(factor + tensor_.id(entries_[i + ahead], mode) * k_ + column);
  }

  const CooTensor& tensor_;
  Index k_;
  Strictness strictness_;
  std::vector<Input> inputs_;
  Buffer<Index> ends_;     ///< Of each slice, in `entries_`.
  Buffer<Index> entries_;  ///< Slice after slice.
};

}  // namespace

Reference expected_product(const CooTensor& tensor, std::size_t output,
                           const std::vector<const Bytes*>& factors, const Problem& problem,
                           Strictness strictness) {
  const auto compute = [&]<class T>(T) -> Reference::Compute {
    return [product = std::make_shared<ExpectedProduct<T>>(tensor, output, factors, problem.k,
                                                           strictness)](Range rows,
                                                                        ExpectedElements& target) {
      at_full_speed([&] { product->write(rows, target); });
    };
  };
  return {problem.dtype, tensor.size(output), problem.k,
          problem.dtype == Dtype::f32 ? compute(float{}) : compute(double{})};
}

}  // namespace spbench
