// The right answer, and the sums from which an operation's reference builds it. No kernel shares
// any of this code.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>

#include "data/tensor/dtype.hpp"

namespace spbench {

enum class Strictness {
  rounding,        ///< Each element must lie within its rounding bound.
  exact_integers,  ///< The operands are whole: where no step can round, the element must be exact.
  sparse,  ///< The operands are mostly 0, so a sum with a NaN or an infinity among its values may
           ///< be anything.
};

/// Some consecutive elements of the right answer. A complex element counts as two real ones.
struct ExpectedElements {
  Buffer<double> sums;
  /// On the error of any order of summing in the case's type. A bound is 0 where the element must
  /// be exact, and negated where that type may overflow on the way.
  Buffer<double> bounds;
  Buffer<Index> integers;  ///< In place of both for an integer type, modulo 2^64.

  void resize(Dtype dtype, Index count) {
    if (is_integer(dtype)) return integers.resize(count);
    sums.resize(is_complex(dtype) ? 2 * count : count);
    bounds.resize(sums.size());
  }
  static double bytes_each(Dtype dtype) {
    const double parts = is_complex(dtype) ? 2 : 1;
    return is_integer(dtype) ? sizeof(Index) : parts * 2 * sizeof(double);
  }
};

/// What a sum's bound depends on, beside the sizes of its terms.
class Terms {
 public:
  explicit Terms(Strictness strictness)
      : all_whole_(strictness == Strictness::exact_integers),
        is_sparse_(strictness == Strictness::sparse) {}

  /// Counts a term that has this value of the matrix as a factor.
  template <class T>
  void add(T value) {
    if constexpr (ComplexElement<T>) {
      add(value.real());
      add(value.imag());
    } else if constexpr (std::floating_point<T>) {
      ++count_;
      all_whole_ = all_whole_ && std::abs(value) < 0x1p62 &&
                   static_cast<T>(static_cast<std::int64_t>(value)) == value;
      all_finite_ = all_finite_ && std::isfinite(value);
    }
  }

  /// Counts the further multiplications that each term goes through.
  void add_roundings(std::size_t count) {
    count_ += static_cast<std::int64_t>(count);
    roundings_ += static_cast<double>(count);
  }

  /// Counts terms whose factors are not shown. Each may underflow.
  void add_underflows(Index count) { count_ += static_cast<std::int64_t>(count); }
  void note_fraction() { all_whole_ = false; }

  double roundings() const { return roundings_; }
  bool is_sparse() const { return is_sparse_; }
  double count() const { return static_cast<double>(count_); }
  bool all_whole() const { return all_whole_; }
  bool all_finite() const { return all_finite_; }

 private:
  std::int64_t count_ = 0;
  double roundings_ = 0;
  bool all_whole_;
  bool is_sparse_;
  bool all_finite_ = true;
};

/// How many neighbouring sums of T an ExactSum can take at once.
template <class T>
inline constexpr Index widest_exact_sum = std::floating_point<T> ? 4 : 1;

template <class T, Index Lanes>
struct LanesOf {
  using Type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};
template <class T>
struct LanesOf<T, 1> {
  using Type = T;
};

/// `Lanes` sums of products of T. Each is two doubles: the sum, and all that its additions have
/// rounded away.
template <class T, Index Lanes = 1>
class alignas(sizeof(double) * Lanes) ExactSum {
  using Doubles = typename LanesOf<double, Lanes>::Type;

 public:
  ExactSum() = default;
  /// A sum that was worked out by plain additions. A bound has room for their rounding too.
  ExactSum(Doubles sum, Doubles magnitude, Doubles nonzero_terms)
      : sum_(sum), magnitude_(magnitude), nonzero_terms_(nonzero_terms) {}

  /// Sum i gains `value * factors[i]`.
  template <class Factor>
  void add(double value, const Factor* factors) {
    Doubles term;
    Doubles size;
    if constexpr (Lanes == 1) {
      term = value * *factors;
      size = std::abs(term);
    } else {
      typename LanesOf<Factor, Lanes>::Type loaded;
      std::memcpy(&loaded, factors, sizeof loaded);
      term = value * __builtin_convertvector(loaded, Doubles);
      size = term > -term ? term : -term;
    }
    const Doubles sum = sum_ + term;
    const Doubles absorbed = sum - sum_;
    lost_ += (sum_ - (sum - absorbed)) + (term - absorbed);
    sum_ = sum;
    magnitude_ += size;
    nonzero_terms_ += size > 0 ? Doubles{} + 1 : Doubles{};
  }

  /// Sets the elements from `position` on.
  void write(const Terms& terms, ExpectedElements& target, Index position) const {
    using Limits = std::numeric_limits<T>;
    constexpr double epsilon = Limits::epsilon();
    constexpr double tiniest = Limits::denorm_min();
    constexpr double largest = Limits::max();
    const auto is_finite = sum_ * 0 == 0;
    const Doubles sum = is_finite ? sum_ + lost_ : sum_;
    // Adding an exact zero never rounds.
    Doubles bound =
        (nonzero_terms_ + terms.roundings()) * 2 * epsilon * magnitude_ + terms.count() * tiniest;
    bound = magnitude_ + bound > largest ? -bound : bound;
    if (terms.all_whole()) bound = magnitude_ < 2 / epsilon ? Doubles{} : bound;
    if (!terms.all_finite()) bound = Doubles{} - (terms.is_sparse() ? 1.0 : 0.0);
    std::memcpy(&target.sums[position], &sum, sizeof sum);
    std::memcpy(&target.bounds[position], &bound, sizeof bound);
  }

 private:
  Doubles sum_{};
  Doubles lost_{};
  Doubles magnitude_{};
  Doubles nonzero_terms_{};
};

/// A sum modulo 2^64 has the right low bits for every width.
template <std::integral T>
class ExactSum<T, 1> {
 public:
  template <class Factor>
  void add(T value, const Factor* factor) {
    sum_ += static_cast<Index>(value) * static_cast<Index>(*factor);
  }

  void write(const Terms& /*terms*/, ExpectedElements& target, Index position) const {
    target.integers[position] = sum_;
  }

 private:
  Index sum_ = 0;
};

/// Each part is a real sum with two terms for each product, and has a bound of its own.
template <ComplexElement T>
class ExactSum<T, 1> {
 public:
  template <class Factor>
  void add(T value, const Factor* factor) {
    const double real = factor->real();
    const double imaginary = factor->imag();
    real_.add(value.real(), &real);
    real_.add(-value.imag(), &imaginary);
    imaginary_.add(value.real(), &imaginary);
    imaginary_.add(value.imag(), &real);
  }

  void write(const Terms& terms, ExpectedElements& target, Index position) const {
    real_.write(terms, target, 2 * position);
    imaginary_.write(terms, target, 2 * position + 1);
  }

 private:
  ExactSum<typename T::value_type> real_;
  ExactSum<typename T::value_type> imaginary_;
};

}  // namespace spbench
