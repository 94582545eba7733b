#include "data/tensor/renumber.hpp"

#include <numeric>

#include "data/tensor/flatten.hpp"

namespace spbench {

Buffer<Index> in_order(Index count) {
  Buffer<Index> indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

Numbering numbering_by(std::span<const Index> order, Index stored) {
  Numbering numbering{order.size(), Buffer<Index>(stored, nowhere)};
  for (Index i = 0; i < order.size(); ++i) numbering.of_stored[order[i]] = i;
  return numbering;
}

Matrix renumber(const Matrix& matrix, const Numbering& rows, const Numbering& columns) {
  const auto read_renumbered = [&](Range range, Entries& entries) {
    Buffer<Index>& row_ids = entries.coordinates[0];
    Buffer<Index>& column_ids = entries.coordinates[1];
    matrix.read_row_ids(range, row_ids);
    matrix.column_ids.read(range, column_ids);
    matrix.read_stored(range, entries);
    Index kept = 0;
    for (Index i = 0; i < range.size(); ++i) {
      row_ids[kept] = rows.of_stored[row_ids[i]];
      column_ids[kept] = columns.of_stored[column_ids[i]];
      if (row_ids[kept] != nowhere && column_ids[kept] != nowhere) entries.copy(i, kept++);
    }
    entries.resize(kept);
  };
  Matrix result = flatten(
      gather_tensor({rows.count, columns.count}, matrix.is_complex, matrix.nnz(), read_renumbered),
      {.modes = {}, .column_modes = {}, .compaction = Compaction::never});
  result.is_transposed = matrix.is_transposed;
  return result;
}

void forget_coordinates(Matrix& matrix) {
  matrix.sizes = {matrix.rows.count, matrix.columns.count};
  matrix.rows = Axis::plain(0, matrix.rows.count);
  matrix.columns = Axis::plain(1, matrix.columns.count);
  matrix.is_reordered = false;
}

}  // namespace spbench
