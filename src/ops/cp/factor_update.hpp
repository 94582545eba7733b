// The dense work on a whole factor. It goes through the rows in blocks, so that a block is still in
// the cache when its part of the Gram matrix is taken.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "formats/problem.hpp"
#include "ops/blas.hpp"
#include "ops/cp/gram.hpp"
#include "system/on_threads.hpp"

namespace spbench::cp {

/// Its functions need a Team of the problem's size alive.
template <class T>
class FactorUpdate {
 public:
  explicit FactorUpdate(const Problem& problem)
      : k_(problem.k),
        threads_(problem.threads),
        block_rows_(std::max(problem.cache(1) / 2 / problem.row_bytes(), 2 * k_)),
        parts_(problem.parts(), Part(k_)) {}

  Gram gram_of(T* factor, Index rows) {
    return sum_over_blocks(factor, rows, [](Range /*block*/, Part& /*part*/) {});
  }

  /// Sets the factor to `product` times `inverse`, and returns its Gram matrix.
  Gram solve(const T* product, const Gram& inverse, T* factor, Index rows,
             bool takes_inner_product) {
    Buffer<T> rounded(inverse.begin(), inverse.end());
    const View<T> source = view(const_cast<T*>(product), rows);
    return sum_over_blocks(factor, rows, [&](Range block, Part& part) {
      Blas::instance().multiply(source.block(block), view(rounded.data(), k_),
                                view(factor, rows).block(block));
      if (!takes_inner_product) return;
      double* sums = part.inner_products.data();
      for (Index first = block.begin * k_; first < block.end * k_; first += k_) {
#pragma omp simd
        for (Index c = 0; c < k_; ++c) sums[c] += double{product[first + c]} * factor[first + c];
      }
    });
  }

  /// Of the product and the factor in the last `solve`.
  double inner_product() const {
    double sum = 0;
    for (const Part& part : parts_)
      sum = std::accumulate(part.inner_products.begin(), part.inner_products.end(), sum);
    return sum;
  }

  Index block_rows() const { return block_rows_; }

 private:
  /// One thread's sums.
  struct Part {
    explicit Part(Index k) : of_block(k * k, 0), gram(k * k, 0), inner_products(k, 0) {}

    Buffer<T> of_block;
    Gram gram;
    Buffer<double> inner_products;
  };

  View<T> view(T* first, Index rows) const { return {first, rows, k_, false, k_}; }

  template <class WriteBlock>
  Gram sum_over_blocks(T* factor, Index rows, WriteBlock write_block) {
    on_threads(threads_, [&](int thread) {
      Part& part = parts_[static_cast<Index>(thread)];
      std::ranges::fill(part.gram, 0);
      std::ranges::fill(part.inner_products, 0);
      const auto add_block = [&](Range block) {
        write_block(block, part);
        const View<T> written = view(factor, rows).block(block);
        Blas::instance().multiply(written.transposed(), written, view(part.of_block.data(), k_));
        for (Index i = 0; i < k_ * k_; ++i) part.gram[i] += part.of_block[i];
      };
      for_each_batch(share(rows, static_cast<Index>(thread), parts_.size()), add_block,
                     block_rows_);
    });
    Gram gram(k_ * k_, 0);
    for (const Part& part : parts_) {
      for (Index i = 0; i < gram.size(); ++i) gram[i] += part.gram[i];
    }
    return gram;
  }

  Index k_;
  int threads_;
  Index block_rows_;
  std::vector<Part> parts_;
};

}  // namespace spbench::cp
