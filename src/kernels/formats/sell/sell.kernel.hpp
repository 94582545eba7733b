// SELL-C-sigma (Kreutzer, Hager, Wellein, Fehske and Bishop, 2014). Within windows of sigma rows,
// the rows are sorted by length. Each chunk of C of them is padded only to its own longest. The
// sums go back to their rows inside the call, unless the sort moved none.
#pragma once

#include "kernels/shared/slices.hpp"

namespace spbench::kernel {

template <class P, class Index, int C, class Settings>
struct Sell {
  using T = typename P::T;
  using Chunk = Slice<P, Index, C>;

  [[gnu::always_inline]] static void multiply_sorted(const Chunk& chunk, const Index* rows,
                                                     Size count, typename P::Operand operand,
                                                     typename P::Result result) {
    if constexpr (P::k == 1) {
      T sums[C];
      chunk.times_vector(operand.first).write(WriteArray<T>{sums});
      if (count < C) {
        for (Size lane = 0; lane < count; ++lane) result.first[rows[lane]] = sums[lane];
      } else {
        for (Size lane = 0; lane < C; ++lane) result.first[rows[lane]] = sums[lane];
      }
    } else {
      for (Size lane = 0; lane < smaller(count, C); ++lane) {
        chunk.template multiply_lane<Settings::streams>(lane, operand, result.at(rows[lane]));
      }
    }
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const auto* starts = arguments.array<Index>(0);
    const auto* order = arguments.array<Index>(1);
    const auto* columns = arguments.array<Index>(2);
    const auto* values = arguments.array<T>(3);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Size end = arguments.cuts[part + 1].position;
    for (Size i = arguments.cuts[part].position; i < end; ++i) {
      const Size start = starts[i];
      const Chunk chunk{columns + start * C, values + start * C, starts[i + 1] - start};
      const Size row = i * C;
      if constexpr (Settings::is_sorted) {
        multiply_sorted(chunk, order + row, result.rows - row, operand, result);
      } else {
        chunk.template multiply<Settings::streams>(operand, result.at(row), result.rows - row);
      }
    }
    if constexpr (Settings::streams) finish_streaming();
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
