// One row of the right answer, for each kind of element. They share no code with any kernel.
#pragma once

#include <cmath>
#include <limits>

#include "check/check.hpp"

namespace spbench {

/// One element of the right answer, in few bytes, since all of them may have to be kept.
template <class T>
struct Expected {
  double sum;
  /// On the error of any order of summing in T. It is 0 where the element must be exact, and
  /// negated where T may overflow on the way.
  double bound;

  double value() const { return sum; }

  /// As a share of the bound.
  double error(double got) const {
    if (got == sum || (std::isnan(got) && std::isnan(sum))) return 0;
    if (bound < 0 && (!std::isfinite(got) || !std::isfinite(sum))) return 0;
    const double share = bound == 0 ? unbounded : std::abs((got - sum) / bound);
    return share < unbounded ? share : unbounded;
  }
};

template <std::integral T>
struct Expected<T> {
  T sum;

  T value() const { return sum; }
  double error(T got) const { return got == sum ? 0 : unbounded; }
};

/// Each part has a bound of its own.
template <ComplexElement T>
struct Expected<T> {
  Expected<typename T::value_type> real;
  Expected<typename T::value_type> imaginary;

  std::complex<double> value() const { return {real.sum, imaginary.sum}; }
  double error(T got) const {
    return std::max(real.error(got.real()), imaginary.error(got.imag()));
  }
};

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

  Expected<T> at(Index c, Strictness strictness) const {
    using Limits = std::numeric_limits<T>;
    const double sum = std::isfinite(sums_[c]) ? sums_[c] + lost_[c] : sums_[c];
    const double magnitude = magnitudes_[c];
    const bool cannot_round = all_whole_ && magnitude < 2 / Limits::epsilon();
    if (!all_finite_ || (strictness == Strictness::exact_integers && cannot_round)) return {sum, 0};
    const double bound =
        static_cast<double>(terms_) * (2 * Limits::epsilon() * magnitude + Limits::denorm_min());
    return {sum, magnitude + bound > Limits::max() ? -bound : bound};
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

  Expected<T> at(Index c, Strictness /*strictness*/) const { return {static_cast<T>(sums_[c])}; }

 private:
  Buffer<Index> sums_;
};

/// Each part is a real sum with two terms for each entry.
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

  Expected<T> at(Index c, Strictness strictness) const {
    return {parts_.at(2 * c, strictness), parts_.at(2 * c + 1, strictness)};
  }

 private:
  ExpectedRow<Real> parts_;
  Buffer<Real> times_i_;
};

}  // namespace spbench
