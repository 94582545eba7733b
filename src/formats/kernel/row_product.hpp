// One sparse row times the dense operand. The k sums stay in registers, a panel at a time; with
// k = 1 this is the textbook scalar loop.
#pragma once

#include "formats/kernel/abi.hpp"
#include "formats/kernel/vector.hpp"

namespace spbench::kernel {

constexpr int widest_power_of_two(int limit) {
  return limit < 2 ? 1 : 2 * widest_power_of_two(limit / 2);
}

/// `Width` running sums, as full vectors followed by ever narrower ones.
template <class T, int Width>
struct Sums {
  static constexpr int head_width = widest_power_of_two(Width < lanes<T> ? Width : lanes<T>);
  Vector<T, head_width> head{};
  Sums<T, Width - head_width> rest;

  [[gnu::always_inline]] void add(T scale, const T* row) {
    head += scale * load<Vector<T, head_width>>(row);
    rest.add(scale, row + head_width);
  }

  template <bool Streaming>
  [[gnu::always_inline]] void write(T* row) const {
    store<Streaming>(row, head);
    rest.template write<Streaming>(row + head_width);
  }
};

template <class T>
struct Sums<T, 0> {
  void add(T /*scale*/, const T* /*row*/) {}
  template <bool Streaming>
  void write(T* /*row*/) const {}
};

template <class T, Size K, int Width, bool Streaming, class Walk>
[[gnu::always_inline]] inline void multiply_panel(const T* operand, T* result, Walk walk) {
  Sums<T, Width> sums;
  walk([&](T value, Size column) { sums.add(value, operand + column * K); });
  sums.template write<Streaming>(result);
}

/// `walk(visit)` calls `visit(value, column)` on each entry of the row, and may be called again.
template <class T, Size K, bool Streaming = false, class Walk>
[[gnu::always_inline]] inline void multiply_row(const T* operand, T* result_row, Walk walk) {
  constexpr int panel = 8 * lanes<T>;
  constexpr Size in_full_panels = K - K % panel;
  for (Size first = 0; first != in_full_panels; first += panel) {
    multiply_panel<T, K, panel, Streaming>(operand + first, result_row + first, walk);
  }
  if constexpr (K % panel != 0) {
    multiply_panel<T, K, K % panel, Streaming>(operand + in_full_panels,
                                               result_row + in_full_panels, walk);
  }
}

}  // namespace spbench::kernel
