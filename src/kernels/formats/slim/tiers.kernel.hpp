// One of slim's tiers. Its rows are in their own order, so their sums are stored as whole vectors.
#pragma once

#include "kernels/formats/slim/cursor.kernel.hpp"

namespace spbench::kernel {

/// `deeper` has the sums so far of the rows that go on beyond this tier. It reads a mask for each
/// slice, and writes whole slices.
template <Stores How, class T, class Cursor>
[[gnu::always_inline]] inline void sum_tier(Cursor& cursor, SlimTier tier, const U16*& masks,
                                            const T* deeper, T* result) {
  constexpr Size slice_rows = Cursor::slice_rows;
  const auto sum_slice = [&](Size steps, Size rows) __attribute__((always_inline)) {
    Vector<T> sums[Cursor::slice_vectors];
    unsigned mask = *masks++;
    for (auto& sum : sums) {
      const unsigned own = mask & ((1U << lanes<T>)-1);
      sum = expand(deeper, own);
      deeper += __builtin_popcount(own);
      mask >>= lanes<T>;
    }
    cursor.add_slice(sums, steps, rows);
    store_line<How>(result, sums);
    result += slice_rows;
  };
  const auto sum_whole_slices = [&](Size steps) __attribute__((always_inline)) {
    for (Size slices = tier.rows / slice_rows; slices > 0; --slices) sum_slice(steps, slice_rows);
  };
  // A constant removes the inner loop from the commonest tier.
  if (tier.steps == 1) {
    sum_whole_slices(1);
  } else {
    sum_whole_slices(tier.steps);
  }
  if (tier.rows % slice_rows != 0) sum_slice(tier.steps, tier.rows % slice_rows);
}

}  // namespace spbench::kernel
