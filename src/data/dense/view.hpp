#pragma once

#include "base/index.hpp"

namespace spbench {

/// A dense matrix, or a block of one, as BLAS describes it.
template <class T>
struct View {
  T* first;
  Index rows;
  Index columns;
  bool by_columns;
  Index stride;  ///< From one row to the next, or with `by_columns` one column.

  Index position(Index row, Index column) const {
    return by_columns ? column * stride + row : row * stride + column;
  }
  T& at(Index row, Index column) const { return first[position(row, column)]; }

  View transposed() const { return {first, columns, rows, !by_columns, stride}; }
  View block(Range range) const {
    return {&at(range.begin, 0), range.size(), columns, by_columns, stride};
  }

  /// Calls `body(position, row, column)` on those rows, in the order of memory.
  template <class Body>
  void for_each(Range range, Body body) const {
    const Index width = columns;
    const Index step = stride;
    if (by_columns) {
      for (Index column = 0; column < width; ++column) {
        for (Index row = range.begin; row < range.end; ++row)
          body(column * step + row, row, column);
      }
    } else {
      for (Index row = range.begin; row < range.end; ++row) {
        for (Index column = 0; column < width; ++column) body(row * step + column, row, column);
      }
    }
  }
};

}  // namespace spbench
