// Gustavson's product. Row i of the result adds up the rows of the second matrix that row i of the
// first selects, in an array as long as a whole row. One pass counts, and another computes.
#pragma once

#include <algorithm>

#include "kernels/shared/sparse_result.hpp"

namespace spbench::kernel {

template <class T, class Index>
class Gustavson {
  /// The scratch has one for each part and each column.
  struct alignas(16) Cell {
    T sum;
    Size last_row;
  };

  static Cell* cleared_cells(const Arguments& arguments, int part) {
    const Size columns = *static_cast<const Size*>(arguments.facts);
    Cell* cells = static_cast<Cell*>(arguments.scratch) + static_cast<Size>(part) * columns;
    std::fill_n(cells, columns, Cell{0, ~Size{0}});
    return cells;
  }

  template <class Body>
  static void for_each_product(const Arguments& arguments, Size row, Body body) {
    const auto* offsets = arguments.array<Index>(0);
    const auto* columns = arguments.array<Index>(1);
    const auto* values = arguments.array<T>(2);
    const auto* other_offsets = arguments.array<Index>(3);
    const auto* other_columns = arguments.array<Index>(4);
    const auto* other_values = arguments.array<T>(5);
    for (Size i = offsets[row]; i < offsets[row + 1]; ++i) {
      const T value = values[i];
      const Size end = other_offsets[columns[i] + 1];
      for (Size j = other_offsets[columns[i]]; j < end; ++j)
        body(static_cast<U32>(other_columns[j]), wrapping_product(value, other_values[j]));
    }
  }

  static void begin(const Arguments& arguments, int part, int /*parts*/) {
    SparseResult& result = SparseResult::of(arguments);
    if (part == 0 && result.needs_structure()) result.allocate_offsets(result);
  }

  static void count(const Arguments& arguments, int part, int /*parts*/) {
    const SparseResult& result = SparseResult::of(arguments);
    if (!result.needs_structure()) return;
    Cell* cells = cleared_cells(arguments, part);
    for (Size row = arguments.cuts[part].row; row < arguments.cuts[part + 1].row; ++row) {
      Size length = 0;
      for_each_product(arguments, row, [&](U32 column, T /*product*/) {
        length += cells[column].last_row != row;
        cells[column].last_row = row;
      });
      result.own_offsets()[row + 1] = length;
    }
  }

  static void place(const Arguments& arguments, int part, int /*parts*/) {
    SparseResult& result = SparseResult::of(arguments);
    if (part > 0 || !result.needs_structure()) return;
    Size* offsets = result.own_offsets();
    for (Size row = 0; row < arguments.result_rows; ++row) offsets[row + 1] += offsets[row];
    result.allocate_entries(result, offsets[arguments.result_rows]);
  }

  static void fill(const Arguments& arguments, int part, int /*parts*/) {
    const SparseResult& result = SparseResult::of(arguments);
    if (result.lacks_memory) return;
    Cell* cells = cleared_cells(arguments, part);
    const Size* offsets = result.own_offsets();
    U32* columns = result.own_columns();
    for (Size row = arguments.cuts[part].row; row < arguments.cuts[part + 1].row; ++row) {
      if (result.keeps_structure) {
        for_each_product(arguments, row,
                         [&](U32 column, T product) { cells[column].sum += product; });
      } else {
        U32* next = columns + offsets[row];
        for_each_product(arguments, row, [&](U32 column, T product) {
          if (cells[column].last_row != row) *next++ = column;
          cells[column] = {static_cast<T>(cells[column].sum + product), row};
        });
        std::sort(columns + offsets[row], next);
      }
      for (Size i = offsets[row]; i < offsets[row + 1]; ++i) {
        static_cast<T*>(result.values)[i] = cells[columns[i]].sum;
        cells[columns[i]].sum = 0;
      }
    }
  }

 public:
  static constexpr Phases phases{{begin, count, place, fill}};
};

}  // namespace spbench::kernel
