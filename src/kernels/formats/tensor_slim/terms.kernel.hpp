// The arithmetic of slim's MTTKRP. It is written as loops that the compiler unrolls late, over the
// modes and over a row's vectors. Templates that unroll early take several times as long to
// compile.
#pragma once

#include "kernels/shared/mttkrp.hpp"

namespace spbench::kernel {

/// A number times some rows, element by element.
template <class T, int Count>
struct RowProduct {
  const T* rows[Count + 1];
  T scale;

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

/// Where a record has the indices of the modes in `Modes`, and which of them select a factor's row.
template <U64 Modes, int Output, int... IndexBytes>
struct RecordLayout {
  static constexpr int order = sizeof...(IndexBytes);

  int bytes = 0;
  int widths[order] = {IndexBytes...};
  int offsets[order] = {};
  int input_count = 0;
  int inputs[order] = {};

  constexpr RecordLayout() {
    for (int mode = 0; mode < order; ++mode) {
      if (!has_mode(Modes, mode)) continue;
      offsets[mode] = bytes;
      bytes += widths[mode];
      if (mode != Output) inputs[input_count++] = mode;
    }
  }

  [[gnu::always_inline]] Size index(const U8* record, int mode) const {
    const U8* place = record + offsets[mode];
    return widths[mode] == 1 ? *place : widths[mode] == 2 ? load<U16>(place) : load<U32>(place);
  }
};

}  // namespace spbench::kernel
