// The dot product of two rows of K elements, up to the sum over a vector's lanes.
#pragma once

#include "kernels/shared/vector.hpp"

namespace spbench::kernel {

/// The widest vector that a row fills.
template <class T, Size K>
constexpr int dot_width() {
  int width = lanes<T>;
  while (static_cast<Size>(width) > K) width /= 2;
  return width;
}

template <class T, Size K, int Width = dot_width<T, K>()>
[[gnu::always_inline]] inline Vector<T, Width> dot_by_lanes(const T* u, const T* v) {
  using V = Vector<T, Width>;
  V sums = times(load<V>(u), load<V>(v));
  for (Size c = Width; c + Width <= K; c += Width) sums += times(load<V>(u + c), load<V>(v + c));
  if constexpr (K % Width != 0) {
    // The last vector ends with the row, and its first lanes have been counted already.
    const V last = times(load<V>(u + K - Width), load<V>(v + K - Width));
    constexpr int counted = Width - K % Width;
    sums += make_vector<T, Width>([&](int lane) { return lane < counted ? T{} : last[lane]; });
  }
  return sums;
}

}  // namespace spbench::kernel
