#include "algorithms/cp/factor_update.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/blas.hpp"
#include "base/system/on_threads.hpp"

namespace spbench::als {
namespace {

template <class T>
class TypedUpdate : public FactorUpdate {
 public:
  explicit TypedUpdate(const Problem& problem)
      : k_(problem.k),
        threads_(problem.threads),
        block_rows_(rows_in_block(problem)),
        parts_(problem.parts(), Part(k_, block_rows_)) {}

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
    return sum_over_blocks(view(factor.span()), [](Range /*block*/, Part& /*part*/) {});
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
    Buffer<T> first_matrix = rounded(inverse.first);
    Buffer<T> last_matrix = rounded(inverse.last);
    const View<T> source = view(product);
    const View<T> target = view(factor.span());
    return sum_over_blocks(target, [&](Range block, Part& part) {
      View<T> rows = source.block(block);
      if (!first_matrix.empty()) {
        const View<T> halfway{part.halfway.data(), block.size(), k_, false, k_};
        Blas::instance().multiply(std::exchange(rows, halfway), square(first_matrix), halfway);
      }
      Blas::instance().multiply(rows, square(last_matrix), target.block(block));
      if (!takes_inner_product) return;
      double* sums = part.inner_products.data();
      for (Index first = block.begin * k_; first < block.end * k_; first += k_) {
#pragma omp simd
        for (Index c = 0; c < k_; ++c)
          sums[c] += double{source.first[first + c]} * target.first[first + c];
      }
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
    Part(Index k, Index block_rows)
        : halfway(block_rows * k, 0), of_block(k * k, 0), gram(k * k, 0), inner_products(k, 0) {}

    Buffer<T> halfway;  ///< A block between the two matrices of an Inverse.
    Buffer<T> of_block;
    Gram gram;
    Buffer<double> inner_products;
  };

  static Buffer<T> rounded(const Gram& matrix) {
    Buffer<T> elements;
    for (const double element : matrix) elements.push_back(static_cast<T>(element));
    return elements;
  }

  /// A View has no constant form.
  View<T> view(std::span<const std::byte> matrix) const {
    return {const_cast<T*>(reinterpret_cast<const T*>(matrix.data())),
            matrix.size() / sizeof(T) / k_, k_, false, k_};
  }
  View<T> square(Buffer<T>& matrix) const { return {matrix.data(), k_, k_, false, k_}; }

  template <class Body>
  void for_each_share(Index rows, Body body) const {
    on_threads(threads_, [&](int thread) {
      const auto part = static_cast<Index>(thread);
      body(part, share(rows, part, parts_.size()));
    });
  }

  template <class WriteBlock>
  Gram sum_over_blocks(View<T> factor, WriteBlock write_block) {
    for_each_share(factor.rows, [&](Index own, Range rows) {
      Part& part = parts_[own];
      std::ranges::fill(part.gram, 0);
      std::ranges::fill(part.inner_products, 0);
      const auto add_block = [&](Range block) {
        write_block(block, part);
        const View<T> written = factor.block(block);
        Blas::instance().multiply(written.transposed(), written, square(part.of_block));
        for (Index i = 0; i < k_ * k_; ++i) part.gram[i] += part.of_block[i];
      };
      for_each_batch(rows, add_block, block_rows_);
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

}  // namespace

Index rows_in_block(const Problem& problem) {
  return std::max(problem.cache(1) / 2 / problem.row_bytes(), 2 * problem.k);
}

std::unique_ptr<FactorUpdate> make_factor_update(const Problem& problem) {
  if (problem.dtype == Dtype::f32) return std::make_unique<TypedUpdate<float>>(problem);
  return std::make_unique<TypedUpdate<double>>(problem);
}

}  // namespace spbench::als
