// A few neighbouring columns of a factor's row, held in registers.
#pragma once

#include "kernels/shared/sums.hpp"

namespace spbench::kernel {

/// `Width` real numbers, as full vectors followed by ever narrower ones.
template <class T, int Width>
struct Strip {
  static constexpr int width = Width;
  static constexpr int head_width = widest_power_of_two(Width < lanes<T> ? Width : lanes<T>);
  using Head = Vector<T, head_width>;
  using Rest = Strip<T, Width - head_width>;
  /// Unlike a store by memcpy, one through this cannot change a pointer or an index, so those stay
  /// in registers.
  using StoredHead [[gnu::aligned(sizeof(T))]] = Head;
  Head head;
  Rest rest;

  [[gnu::always_inline]] static Strip read(const T* first) {
    return {load<Head>(first), Rest::read(first + head_width)};
  }
  /// Into the first-level cache, since the row is needed within a few entries.
  [[gnu::always_inline]] static void prefetch(const T* first) {
#pragma GCC unroll 8
    for (int i = 0; i < Width; i += static_cast<int>(64 / sizeof(T))) __builtin_prefetch(first + i);
  }
  [[gnu::always_inline]] void write_to(T* first) const {
    *reinterpret_cast<StoredHead*>(first) = head;
    rest.write_to(first + head_width);
  }
  [[gnu::always_inline]] void add_to(T* first) const {
    *reinterpret_cast<StoredHead*>(first) += head;
    rest.add_to(first + head_width);
  }

  [[gnu::always_inline]] Strip operator+(const Strip& other) const {
    return {head + other.head, rest + other.rest};
  }
  [[gnu::always_inline]] Strip operator*(const Strip& other) const {
    return {head * other.head, rest * other.rest};
  }
  [[gnu::always_inline]] Strip operator*(T scale) const { return {head * scale, rest * scale}; }
};

template <class T>
struct Strip<T, 0> {
  static Strip read(const T* /*first*/) { return {}; }
  void write_to(T* /*first*/) const {}
  void add_to(T* /*first*/) const {}
  Strip operator+(const Strip& /*other*/) const { return {}; }
  Strip operator*(const Strip& /*other*/) const { return {}; }
  Strip operator*(T /*scale*/) const { return {}; }
};

/// The empty product. Multiplying by it costs nothing, so a product over any set of modes can be
/// written as one expression.
struct One {
  template <class Factor>
  [[gnu::always_inline]] friend Factor operator*(One /*one*/, const Factor& factor) {
    return factor;
  }
  template <class T, int Width>
  [[gnu::always_inline]] friend Strip<T, Width> operator*(const Strip<T, Width>& strip,
                                                          One /*one*/) {
    return strip;
  }
};

/// Covers a row of the case with strips of up to so many vectors. It calls `body(zero, column)`
/// with a strip of zeros, which gives the type, and the strip's first column.
template <class Case, int Vectors, class Body>
[[gnu::always_inline]] inline void for_each_strip_within(Body body) {
  using T = typename Case::T;
  constexpr int widest = Vectors * lanes<T>;
  constexpr Size whole = Case::k / widest * widest;
  if constexpr (whole > 0) {
#pragma GCC unroll 1
    for (Size column = 0; column < whole; column += widest) body(Strip<T, widest>{}, column);
  }
  if constexpr (whole < Case::k) body(Strip<T, static_cast<int>(Case::k - whole)>{}, whole);
}

/// The same with strips that fit the registers.
template <class Case, class Body>
[[gnu::always_inline]] inline void for_each_strip(Body body) {
  for_each_strip_within<Case, 8>(body);
}

}  // namespace spbench::kernel
