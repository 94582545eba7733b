#include "algorithms/cp/factor_update.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/block_product.hpp"
#include "algorithms/cp/hals.hpp"
#include "base/system/on_threads.hpp"
#include "data/dense/view.hpp"

namespace spbench::als {
namespace {

template <class T>
class TypedUpdate : public FactorUpdate {
 public:
  explicit TypedUpdate(const Problem& problem)
      : k_(problem.k),
        step_(padded<T>(k_)),
        threads_(problem.threads),
        block_rows_(rows_in_block(problem)),
        parts_(problem.parts(), Part(k_, step_, block_rows_)) {}

  double largest_magnitude(std::span<const std::byte> matrix) const override {
    const View<T> all = view(matrix);
    std::vector<T> largest(parts_.size());
    for_each_share(all.rows, [&](Index part, Range rows) {
      T own = 0;
#pragma omp simd reduction(max : own)
      for (Index i = rows.begin * k_; i < rows.end * k_; ++i)
        own = std::abs(all.first[i]) > own ? std::abs(all.first[i]) : own;
      largest[part] = own;
    });
    return std::ranges::max(largest);
  }

  void divide_columns(Bytes& factor, const std::vector<double>& divisors) const override {
    std::vector<double> scales;
    for (const double divisor : divisors) scales.push_back(1 / divisor);
    const View<T> all = view(factor.span());
    for_each_share(all.rows, [&](Index /*part*/, Range rows) {
      for (T* row = all.first + rows.begin * k_; row < all.first + rows.end * k_; row += k_) {
        for (Index c = 0; c < k_; ++c) row[c] = static_cast<T>(row[c] * scales[c]);
      }
    });
  }

  Gram gram_of(Bytes& factor) override {
    const T* rows = factor.as<T>();
    return sum_over_blocks(view(factor.span()).rows, [&](Range block, Part& part) {
      for (Index i = 0; i < block.size(); ++i)
        std::copy_n(rows + (block.begin + i) * k_, k_, &part.block[i * step_]);
    });
  }

  std::vector<double> normalize(Bytes& factor, Gram& gram) const override {
    std::vector<double> norms;
    for (Index c = 0; c < k_; ++c) norms.push_back(power_of_two_near(std::sqrt(gram[c * k_ + c])));
    for (Index i = 0; i < k_; ++i) {
      for (Index j = 0; j < k_; ++j) gram[i * k_ + j] /= norms[i] * norms[j];
    }
    divide_columns(factor, norms);
    return norms;
  }

  Gram solve(std::span<const std::byte> product, const Inverse& inverse, Bytes& factor,
             bool takes_inner_product) override {
    const Buffer<T> first_matrix = rounded(inverse.first);
    const Buffer<T> last_matrix = rounded(inverse.last);
    const View<T> source = view(product);
    const View<T> target = view(factor.span());
    return sum_over_blocks(target.rows, [&](Range block, Part& part) {
      BlockProduct<T> step{source.first + block.begin * k_,
                           k_,
                           1,
                           first_matrix.data(),
                           part.halfway.data(),
                           block.size(),
                           k_,
                           k_};
      if (!first_matrix.empty()) {
        step.compute();
        step.a = part.halfway.data();
        step.a_row_step = step_;
      }
      step.b = last_matrix.data();
      step.c = part.block.data();
      step.compute();
      store(block, part, source, target, takes_inner_product);
    });
  }

  Gram descend(std::span<const std::byte> product, const Descent& descent, Bytes& factor,
               bool takes_inner_product) override {
    const Hals<T> hals(descent.others, descent.earlier_weights, descent.weights);
    const View<T> source = view(product);
    const View<T> target = view(factor.span());
    return sum_over_blocks(target.rows, [&](Range block, Part& part) {
      hals.improve(source.block(block), target.block(block),
                   {part.block.data(), block.size(), k_, false, step_}, part.halfway.data());
      store(block, part, source, target, takes_inner_product);
    });
  }

  double inner_product(const std::vector<double>& weights) const override {
    double sum = 0;
    for (const Part& part : parts_)
      sum = std::inner_product(weights.begin(), weights.end(), part.inner_products.begin(), sum);
    return sum;
  }

 private:
  /// One thread's sums.
  struct Part {
    Part(Index k, Index step, Index block_rows)
        : halfway(std::max(round_up(block_rows, tile_rows) * step, Hals<T>::spare_size(k)), 0),
          block(round_up(block_rows, tile_rows) * step, 0),
          of_block(round_up(k, tile_rows) * step, 0),
          gram(k * k, 0),
          inner_products(k, 0) {}

    Buffer<T> halfway;  ///< A block between the two matrices of an Inverse, or in HALS.
    Buffer<T> block;    ///< Of the factor, with padded rows.
    Buffer<T> of_block;
    Gram gram;  ///< On and above the diagonal.
    Buffer<double> inner_products;
  };

  /// Copies the part's block to the factor.
  void store(Range block, Part& part, View<T> product, View<T> factor,
             bool takes_inner_product) const {
    double* sums = part.inner_products.data();
    for (Index i = 0; i < block.size(); ++i) {
      const T* row = &part.block[i * step_];
      const Index first = (block.begin + i) * k_;
      std::copy_n(row, k_, factor.first + first);
      if (!takes_inner_product) continue;
#pragma omp simd
      for (Index c = 0; c < k_; ++c) sums[c] += double{product.first[first + c]} * row[c];
    }
  }

  /// With padded rows.
  Buffer<T> rounded(const Gram& matrix) const {
    Buffer<T> elements(matrix.size() / k_ * step_, 0);
    for (Index row = 0; row < matrix.size() / k_; ++row) {
      for (Index c = 0; c < k_; ++c)
        elements[row * step_ + c] = static_cast<T>(matrix[row * k_ + c]);
    }
    return elements;
  }

  /// A View has no constant form.
  View<T> view(std::span<const std::byte> matrix) const {
    return {const_cast<T*>(reinterpret_cast<const T*>(matrix.data())),
            matrix.size() / sizeof(T) / k_, k_, false, k_};
  }

  template <class Body>
  void for_each_share(Index rows, Body body) const {
    on_threads(threads_, [&](int thread) {
      const auto part = static_cast<Index>(thread);
      body(part, share(rows, part, parts_.size()));
    });
  }

  /// `write_block` fills the part's block. A short factor goes to only some of the threads, since
  /// each one's Gram matrix costs as much to add up as a few rows.
  template <class WriteBlock>
  Gram sum_over_blocks(Index rows, WriteBlock write_block) {
    constexpr Index fewest_rows = 16;
    const Index busy = std::clamp<Index>(rows / fewest_rows, 1, parts_.size());
    Gram gram(k_ * k_);
    on_threads(threads_, [&](int thread) {
      const auto own = static_cast<Index>(thread);
      Part& part = parts_[own];
      std::ranges::fill(part.inner_products, 0);
      const auto add_block = [&](Range block) {
        write_block(block, part);
        const T* written = part.block.data();
        BlockProduct<T>{written,      1,  step_, written, part.of_block.data(), k_,
                        block.size(), k_, true}
            .compute();
        for (Index i = 0; i < k_; ++i) {
          for (Index j = i; j < k_; ++j) part.gram[i * k_ + j] += part.of_block[i * step_ + j];
        }
      };
      if (own < busy) {
        std::ranges::fill(part.gram, 0);
        for_each_batch(share(rows, own, busy), add_block, block_rows_);
      }
      if (threads_ > 1) {
#pragma omp barrier
      }
      for (Index i = own; i < k_; i += parts_.size()) {
        std::copy_n(&parts_[0].gram[i * k_ + i], k_ - i, &gram[i * k_ + i]);
        for (const Part& other : std::span(parts_).subspan(1, busy - 1)) {
          for (Index j = i; j < k_; ++j) gram[i * k_ + j] += other.gram[i * k_ + j];
        }
        for (Index j = i + 1; j < k_; ++j) gram[j * k_ + i] = gram[i * k_ + j];
      }
    });
    return gram;
  }

  Index k_;
  Index step_;
  int threads_;
  Index block_rows_;
  std::vector<Part> parts_;
};

}  // namespace

Index rows_in_block(const Problem& problem) {
  return std::max(problem.cache(1) / 2 / problem.row_bytes(), 2 * problem.k);
}

std::unique_ptr<FactorUpdate> make_factor_update(const Problem& problem) {
  if (problem.dtype == Dtype::f32) return std::make_unique<TypedUpdate<float>>(problem);
  return std::make_unique<TypedUpdate<double>>(problem);
}

}  // namespace spbench::als
