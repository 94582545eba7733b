#pragma once

#include <limits>
#include <optional>

#include "base/index.hpp"
#include "base/system/memory.hpp"

namespace spbench {

/// From here on a double skips integers.
inline constexpr double exact_integer_limit = 0x1p53;

/// Stands for an error that no bound scales, in a form that JSON can carry.
inline constexpr double unbounded = std::numeric_limits<double>::max();

/// A batch of values as a file gives them: a double each, and a second where one is not enough.
struct Numbers {
  Buffer<double> values;
  /// The imaginary parts if `is_complex`. Otherwise what rounding took from each long integer, and
  /// then it may be empty, which stands for zeros.
  Buffer<double> extras;
  bool is_complex = false;

  Index size() const { return values.size(); }
  double extra(Index i) const { return extras.empty() ? 0 : extras[i]; }
  double imaginary(Index i) const { return is_complex ? extras[i] : 0; }

  void resize(Index count) {
    values.resize(count);
    if (is_complex || !extras.empty()) extras.resize(count, 0);
  }

  void set_extra(Index i, double extra) {
    if (extras.empty()) extras.assign(size(), 0);
    extras[i] = extra;
  }

  void copy(Index from, Index to) {
    values[to] = values[from];
    if (!extras.empty()) extras[to] = extras[from];
  }

  /// Adds one number to another. Integers stay exact.
  void accumulate(Index from, Index to);

  void set_integer(Index i, std::int64_t integer);

  /// Empty unless the number is whole and fits.
  std::optional<std::int64_t> integer(Index i) const;
};

}  // namespace spbench
