// One row of the right answer, for each kind of element. They share no code with any kernel.
#pragma once

#include <cmath>
#include <limits>

#include "bench/check.hpp"

namespace spbench {

/// Stands for an error that no bound scales, in a form that JSON can carry.
inline constexpr double unbounded = std::numeric_limits<double>::max();

/// Each of the k sums is two doubles: the sum, and all that its additions rounded away.
template <class T>
class ExpectedRow {
 public:
  explicit ExpectedRow(Index k) : sums_(k), lost_(k), magnitudes_(k) {}

  void clear() {
    for (Index c = 0; c < sums_.size(); ++c) sums_[c] = lost_[c] = magnitudes_[c] = 0;
    terms_ = 0;
    all_whole_ = true;
    all_finite_ = true;
  }

  void add(double value, const T* operand_row) {
    ++terms_;
    all_whole_ = all_whole_ && std::abs(value) < 0x1p62 &&
                 static_cast<double>(static_cast<std::int64_t>(value)) == value;
    all_finite_ = all_finite_ && std::isfinite(value);
    for (Index c = 0; c < sums_.size(); ++c) {
      const double term = value * operand_row[c];
      const double sum = sums_[c] + term;
      const double absorbed = sum - sums_[c];
      lost_[c] += (sums_[c] - (sum - absorbed)) + (term - absorbed);
      sums_[c] = sum;
      magnitudes_[c] += std::abs(term);
    }
  }

  double expected(Index c) const {
    return std::isfinite(sums_[c]) ? sums_[c] + lost_[c] : sums_[c];
  }

  /// The error of `got` as a share of what any order of summing in T could give.
  double error(Index c, double got, Strictness strictness) const {
    using Limits = std::numeric_limits<T>;
    const double want = expected(c);
    if (got == want) return 0;
    if (!all_finite_) return std::isnan(got) && std::isnan(want) ? 0 : unbounded;

    const double magnitude = magnitudes_[c];
    const double bound =
        static_cast<double>(terms_) * (2 * Limits::epsilon() * magnitude + Limits::denorm_min());
    const bool may_overflow = magnitude + bound > Limits::max();
    if (may_overflow && (!std::isfinite(got) || !std::isfinite(want))) return 0;
    const bool cannot_round = all_whole_ && magnitude < 2 / Limits::epsilon();
    if (terms_ == 0 || (strictness == Strictness::exact_integers && cannot_round)) return unbounded;
    const double share = std::abs(got - want) / bound;
    return share < unbounded ? share : unbounded;
  }

 private:
  Buffer<double> sums_;
  Buffer<double> lost_;
  Buffer<double> magnitudes_;
  Index terms_ = 0;
  bool all_whole_ = true;
  bool all_finite_ = true;
};

/// Sums modulo 2^64 have the right low bits for every width.
template <std::integral T>
class ExpectedRow<T> {
 public:
  explicit ExpectedRow(Index k) : sums_(k) {}

  void clear() { std::ranges::fill(sums_, 0); }

  void add(T value, const T* operand_row) {
    for (Index c = 0; c < sums_.size(); ++c) {
      sums_[c] += static_cast<Index>(value) * static_cast<Index>(operand_row[c]);
    }
  }

  T expected(Index c) const { return static_cast<T>(sums_[c]); }
  double error(Index c, T got, Strictness /*strictness*/) const {
    return got == expected(c) ? 0 : unbounded;
  }

 private:
  Buffer<Index> sums_;
};

/// Each part is a real sum with two terms for each entry, and has a bound of its own.
template <ComplexElement T>
class ExpectedRow<T> {
  using Real = typename T::value_type;

 public:
  explicit ExpectedRow(Index k) : parts_(2 * k), times_i_(2 * k) {}

  void clear() { parts_.clear(); }

  void add(T value, const T* operand_row) {
    // The standard lays out a complex number as an array of its two parts.
    const auto* operand = reinterpret_cast<const Real*>(operand_row);
    for (Index i = 0; i < times_i_.size(); i += 2) {
      times_i_[i] = -operand[i + 1];
      times_i_[i + 1] = operand[i];
    }
    parts_.add(value.real(), operand);
    parts_.add(value.imag(), times_i_.data());
  }

  std::complex<double> expected(Index c) const {
    return {parts_.expected(2 * c), parts_.expected(2 * c + 1)};
  }

  double error(Index c, T got, Strictness strictness) const {
    return std::max(parts_.error(2 * c, got.real(), strictness),
                    parts_.error(2 * c + 1, got.imag(), strictness));
  }

 private:
  ExpectedRow<Real> parts_;
  Buffer<Real> times_i_;
};

}  // namespace spbench
