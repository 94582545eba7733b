// Diagonal storage: each diagonal that has an entry is stored whole, so there is no column index,
// and SpMV reads the operand in consecutive runs. The diagonals are interleaved in slices of
// `Height` rows, whose sums stay in registers.
#pragma once

#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

template <class P, class Index, int Height, bool Streaming>
struct Dia {
  using T = typename P::T;

  /// Diagonal 0 is the bottom left corner. A column left of the matrix wraps around to a huge one.
  struct Diagonals {
    const Index* ids;
    Size count;
    Size last_row;

    Size column(Size diagonal, Size row) const { return row + ids[diagonal] - last_row; }
  };

  [[gnu::always_inline]] static Sums<T, Height> sum_slice(Diagonals diagonals, const T* values,
                                                          Size row, typename P::Operand operand) {
    Sums<T, Height> sums;
    for (Size diagonal = 0; diagonal < diagonals.count; ++diagonal, values += Height) {
      const Size first = diagonals.column(diagonal, row);
      const Size last = first + Height - 1;
      if (first <= last && last < operand.rows) {
        sums.add_products(values, operand.first + first);
      } else if (first < operand.rows || last < first) {
        T clipped[Height];
        for (Size i = 0; i < Height; ++i) {
          clipped[i] = first + i < operand.rows ? operand.first[first + i] : T{};
        }
        sums.add_products(values, clipped);
      }
    }
    return sums;
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Diagonals diagonals{arguments.array<Index>(0), arguments.arrays[0].count,
                              result.rows - 1};
    const Size end = arguments.cuts[part + 1].row;
    for (Size row = arguments.cuts[part].row; row < end; row += Height) {
      const T* values = arguments.array<T>(1) + row * diagonals.count;
      if constexpr (P::k == 1) {
        write_rows<Streaming>(sum_slice(diagonals, values, row, operand), result.first + row,
                              end - row);
      } else {
        static_assert(Height == 1);
        multiply_row<P, Streaming>(operand, result.at(row), [&](auto visit) {
          for (Size diagonal = 0; diagonal < diagonals.count; ++diagonal) {
            const Size column = diagonals.column(diagonal, row);
            if (column < operand.rows) visit(values[diagonal], column);
          }
        });
      }
    }
    if constexpr (Streaming) finish_streaming();
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
