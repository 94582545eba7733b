// Arithmetic on the rows of factors. It is written as loops that the compiler unrolls late, over
// the modes and over a row's vectors. Templates that unroll early take several times as long to
// compile.
#pragma once

#include "kernels/shared/mttkrp.hpp"

namespace spbench::kernel {

/// A number times some rows, element by element.
template <class T, int Count>
struct RowProduct {
  const T* rows[Count + 1];
  T scale;

  [[gnu::always_inline]] RowProduct<T, Count + 1> times(const T* row) const {
    RowProduct<T, Count + 1> longer{{row}, scale};
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) longer.rows[i + 1] = rows[i];
    return longer;
  }

  template <class V>
  [[gnu::always_inline]] auto at(int column) const {
    if constexpr (Count == 0) {
      return scale;
    } else {
      V product = load<V>(rows[0] + column);
#pragma GCC unroll 4
      for (int i = 1; i < Count; ++i) product *= load<V>(rows[i] + column);
      return product * scale;
    }
  }
};

/// The columns from `First` to `End` in registers, as full vectors and then ever narrower ones.
template <class T, int End, int First = 0>
struct StripSum {
  static constexpr int width = widest_power_of_two(End - First < lanes<T> ? End - First : lanes<T>);
  static constexpr int count = (End - First) / width;
  static constexpr int next = First + count * width;
  using V = Vector<T, width>;
  /// Unlike a store by memcpy, one through this cannot change a pointer or an index, so those stay
  /// in registers.
  using Stored [[gnu::aligned(sizeof(T))]] = V;

  V vectors[count];
  StripSum<T, End, next> rest;

  template <bool IsFirst, class Term>
  [[gnu::always_inline]] void add(const Term& term) {
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i) {
      const V part = term.template at<V>(First + i * width);
      if constexpr (IsFirst) {
        vectors[i] = part;
      } else {
        vectors[i] += part;
      }
    }
    if constexpr (next < End) rest.template add<IsFirst>(term);
  }

  [[gnu::always_inline]] void merge(const StripSum& other) {
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i) vectors[i] += other.vectors[i];
    if constexpr (next < End) rest.merge(other.rest);
  }

  template <class Term>
  [[gnu::always_inline]] void multiply(const Term& term) {
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i) vectors[i] *= term.template at<V>(First + i * width);
    if constexpr (next < End) rest.multiply(term);
  }

  /// The sum of the elements of this * term. `earlier` is that of the wider vectors.
  template <class Term>
  [[gnu::always_inline]] T dot(const Term& term, V earlier = V()) const {
    V sum = vectors[0] * term.template at<V>(First);
    if constexpr (First > 0) sum += earlier;
#pragma GCC unroll 16
    for (int i = 1; i < count; ++i) sum += vectors[i] * term.template at<V>(First + i * width);
    if constexpr (next < End) {
      return rest.dot(term, sum_lanes<T, width, decltype(rest)::width>(sum));
    } else {
      return sum_lanes<T, width>(sum);
    }
  }

  /// row += this * term
  template <class Term>
  [[gnu::always_inline]] void add_product_to(T* row, const Term& term) const {
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i) {
      const int column = First + i * width;
      *reinterpret_cast<Stored*>(row + column) += vectors[i] * term.template at<V>(column);
    }
    if constexpr (next < End) rest.add_product_to(row, term);
  }
};

template <class T, int End>
struct StripSum<T, End, End> {};

/// CP-APR's quotient of an entry's value and the model's.
template <class T>
[[gnu::always_inline]] inline T divide_by_model(T value, T model) {
  constexpr auto least = static_cast<T>(least_model_value);
  return value / (model > least ? model : least);
}

}  // namespace spbench::kernel
