#pragma once

#include "base/index.hpp"
#include "system/memory.hpp"

namespace spbench::gcn {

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

/// Its elements start uninitialised.
template <class T>
struct Dense {
  Dense(Index row_count, Index column_count, bool is_by_columns = false)
      : rows(row_count),
        columns(column_count),
        by_columns(is_by_columns),
        bytes(rows * columns * sizeof(T)) {}

  View<T> view() { return {bytes.as<T>(), rows, columns, by_columns, by_columns ? rows : columns}; }

  Index rows;
  Index columns;
  bool by_columns;
  Bytes bytes;
};

}  // namespace spbench::gcn
