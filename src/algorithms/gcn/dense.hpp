#pragma once

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/dense/view.hpp"

namespace spbench::gcn {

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
