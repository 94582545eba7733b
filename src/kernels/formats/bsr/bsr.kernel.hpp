// Block CSR with register blocking (Im, Yelick and Vuduc, 2004). Every `Height` x `Width` block
// that has an entry is stored dense, by columns, under one index: its first column. A block that
// would overhang the last column is shifted left. A block row's sums stay in registers.
#pragma once

#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

template <class P, class Index, int Height, int Width, bool Streaming>
struct Bsr {
  using T = typename P::T;

  struct BlockRow {
    const Index* columns;
    const T* values;
    Size blocks;

    const T* column_of(Size block, int column) const {
      return values + (block * Width + static_cast<Size>(column)) * Height;
    }
  };

  /// Vectors run down the blocks' columns. Separate sums keep the additions independent.
  [[gnu::always_inline]] static Sums<T, Height> times_vector(BlockRow row, const T* operand) {
    constexpr int chains = Width < 4 ? Width : 4;
    Sums<T, Height> sums[chains];
    for (Size block = 0; block < row.blocks; ++block) {
      const T* factors = operand + row.columns[block];
#pragma GCC unroll 32
      for (int c = 0; c < Width; ++c) {
        sums[c % chains].add_scaled(factors[c], ReadArray<T>{row.column_of(block, c)});
      }
    }
    for (int chain = 1; chain < chains; ++chain) sums[0].add(sums[chain]);
    return sums[0];
  }

  /// Vectors run along k, and each that is loaded from the operand serves every row of the block.
  [[gnu::always_inline]] static void times_matrix(BlockRow row, typename P::Operand operand,
                                                  typename P::Result target, Size count) {
    constexpr int vectors = vector_registers / 2 / Height;
    constexpr int strip = widest_power_of_two(vectors) * lanes<T>;
    for_each_strip<T, P::k, strip>([&](auto zeros, Size first) __attribute__((always_inline)) {
      decltype(zeros) sums[Height];
      for (Size block = 0; block < row.blocks; ++block) {
        for (int c = 0; c < Width; ++c) {
          const auto source = operand.at(row.columns[block] + static_cast<Size>(c), first);
#pragma GCC unroll 32
          for (int r = 0; r < Height; ++r) sums[r].add_scaled(row.column_of(block, c)[r], source);
        }
      }
#pragma GCC unroll 32
      for (Size r = 0; r < Height; ++r) {
        if (r < count) sums[r].template write<Streaming>(target.at(r, first));
      }
    });
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const auto* starts = arguments.array<Index>(0);
    const auto* columns = arguments.array<Index>(1);
    const auto* values = arguments.array<T>(2);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Size end = arguments.cuts[part + 1].position;
    for (Size i = arguments.cuts[part].position; i < end; ++i) {
      const Size start = starts[i];
      const BlockRow blocks{columns + start, values + start * Height * Width,
                            starts[i + 1] - start};
      const Size row = i * Height;
      if constexpr (P::k == 1) {
        write_rows<Streaming>(times_vector(blocks, operand.first), result.first + row,
                              result.rows - row);
      } else {
        times_matrix(blocks, operand, result.at(row), result.rows - row);
      }
    }
    if constexpr (Streaming) finish_streaming();
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
