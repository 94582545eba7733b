// What ELL and SELL share. A slice is `Height` rows, padded with zeros to one length and stored
// abreast: the first entry of each, then the second of each. For SpMV each row has a vector lane.
#pragma once

#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

template <class P, class Index, int Height>
struct Slice {
  using T = typename P::T;
  const Index* columns;
  const T* values;
  Size length;

  [[gnu::always_inline]] Sums<T, Height> times_vector(const T* operand) const {
    Sums<T, Height> sums;
    for (Size slot = 0; slot < length * Height; slot += Height) {
      sums.add_gathered(values + slot, columns + slot, operand);
    }
    return sums;
  }

  template <bool Streaming>
  [[gnu::always_inline]] void multiply_lane(Size lane, typename P::Operand operand,
                                            typename P::Result target) const {
    multiply_row<P, Streaming>(operand, target, [&](auto visit) {
      for (Size slot = lane; slot < length * Height; slot += Height) {
        visit(values[slot], columns[slot]);
      }
    });
  }

  /// Writes the `count` rows of the result from `target` on, or as many as the slice has.
  template <bool Streaming>
  [[gnu::always_inline]] void multiply(typename P::Operand operand, typename P::Result target,
                                       Size count) const {
    if constexpr (P::k == 1) {
      write_rows<Streaming>(times_vector(operand.first), target.first, count);
    } else {
      for (Size lane = 0; lane < smaller(count, Height); ++lane) {
        multiply_lane<Streaming>(lane, operand, target.at(lane));
      }
    }
  }
};

}  // namespace spbench::kernel
