// One sparse row times the dense operand. The k sums stay in registers, a strip at a time; with
// k = 1 this is the textbook scalar loop.
#pragma once

#include "kernels/shared/sums.hpp"

namespace spbench::kernel {

/// Covers K dense columns in strips of up to `Width`: calls `body(zeros, first_column)` on each,
/// with Sums as wide as the strip.
template <class T, Size K, int Width = 8 * lanes<T>, class Body>
[[gnu::always_inline]] inline void for_each_strip(Body body) {
  constexpr Size in_full_strips = K - K % Width;
  if constexpr (in_full_strips != 0) {
    for (Size first = 0; first != in_full_strips; first += Width) body(Sums<T, Width>{}, first);
  }
  if constexpr (K % Width != 0) body(Sums<T, K % Width>{}, in_full_strips);
}

/// `walk(visit)` calls `visit(value, column)` on each entry of the row, and may be called again.
template <class P, bool Streaming = false, Size K = P::k, class Walk>
[[gnu::always_inline]] inline void multiply_row(typename P::Operand operand,
                                                typename P::Result target, Walk walk) {
  using T = typename P::T;
  for_each_strip<T, K>([&](auto sums, Size first) __attribute__((always_inline)) {
    walk([&](T value, Size column)
             __attribute__((always_inline)) { sums.add_scaled(value, operand.at(column, first)); });
    sums.template write<Streaming>(target.at(0, first));
  });
}

/// Adds one entry's product to a row of the result in memory.
template <class P>
[[gnu::always_inline]] inline void add_scaled_row(typename P::T scale, typename P::Operand source,
                                                  typename P::Result target) {
  if constexpr (P::result_by_columns) {
    for (Size c = 0; c < P::k; ++c) target.at(0, c).add(times(scale, source.at(0, c).read()));
  } else {
    for_each_strip<typename P::T, P::k>([&](auto sums, Size first) __attribute__((always_inline)) {
      sums.add_scaled(scale, source.at(0, first));
      sums.add_to(target.at(0, first));
    });
  }
}

/// Sets the rows from `begin` to `end` to 0.
template <class P>
void zero_rows(typename P::Result result, Size begin, Size end) {
  constexpr Size stretches = P::result_by_columns ? P::k : 1;
  const Size bytes = (end - begin) * (P::k / stretches) * sizeof(typename P::T);
  for (Size column = 0; column < stretches && bytes != 0; ++column) {
    __builtin_memset(result.at(begin, column).first, 0, bytes);
  }
}

}  // namespace spbench::kernel
