#pragma once

#include "data/tensor/dtype.hpp"

namespace spbench {

/// For each stored row or column of the Matrix, its row in a dense matrix. Empty if they are equal.
/// A row of the result that is `nowhere` is 0.
using RowMap = Buffer<Index>;

/// How a kernel lays out a dense matrix.
struct DenseForm {
  Index rows = 0;
  Index k = 1;
  bool by_columns = false;
  RowMap row_map{};

  /// Where the element for a stored row or column of the Matrix lies, or `nowhere`.
  Index position(Index stored, Index dense_column) const {
    const Index row = row_map.empty() ? stored : row_map[stored];
    if (row == nowhere) return nowhere;
    return by_columns ? dense_column * rows + row : row * k + dense_column;
  }
};

/// A kernel's result, seen by the Matrix's stored rows.
struct ResultView {
  const Bytes& data;
  DenseForm form;

  template <class T>
  T at(Index stored_row, Index dense_column) const {
    const Index position = form.position(stored_row, dense_column);
    return position == nowhere ? T{} : data.as<T>()[position];
  }

  /// The elements of some stored rows, row after row. They are copied to `spare` if need be.
  template <class T>
  const T* rows_in_order(Range rows, Buffer<T>& spare) const {
    if (form.row_map.empty() && !form.by_columns) return data.as<T>() + rows.begin * form.k;
    spare.resize(rows.size() * form.k);
    for (Index c = 0; c < form.k; ++c) {
      for (Index i = 0; i < rows.size(); ++i) spare[i * form.k + c] = at<T>(rows.begin + i, c);
    }
    return spare.data();
  }

  /// The elements in `range`, counted along the rows.
  void read(Dtype dtype, Range range, Numbers& numbers) const {
    with_element(dtype, [&]<class T>(T) {
      Buffer<T> elements;
      for (Index i = range.begin; i < range.end; ++i)
        elements.push_back(at<T>(i / form.k, i % form.k));
      load_elements(dtype, elements.data(), elements.size(), numbers);
    });
  }
};

}  // namespace spbench
