#include "data/order/reorder.hpp"

#include <fmt/format.h>

#include "base/choices.hpp"
#include "base/system/parallel.hpp"
#include "data/order/methods.hpp"

namespace spbench::order {
namespace {

Buffer<Index> row_lengths(const Matrix& matrix) {
  Buffer<Index> offsets;
  matrix.row_offsets.read({0, matrix.rows.count + 1}, offsets);
  return lengths_of(offsets);
}

Buffer<Index> column_popularity(const Matrix& matrix) {
  Buffer<Index> counts(matrix.columns.count, 0);
  Buffer<Index> columns;
  for_each_batch({0, matrix.nnz()}, [&](Range batch) {
    matrix.column_ids.read(batch, columns);
    for (const Index column : columns) ++counts[column];
  });
  return counts;
}

}  // namespace

Edges edges_of(const Matrix& matrix, const Vertices& vertices) {
  Edges edges{Buffer<Index>(matrix.nnz()), Buffer<Index>(matrix.nnz())};
  parallel_ranges(matrix.nnz(), piece_size, [&](Range range) {
    Buffer<Index> ids;
    matrix.read_row_ids(range, ids);
    for (Index i = 0; i < ids.size(); ++i) edges.rows[range.begin + i] = vertices.of_row[ids[i]];
    matrix.column_ids.read(range, ids);
    for (Index i = 0; i < ids.size(); ++i)
      edges.columns[range.begin + i] = vertices.of_column[ids[i]];
  });
  return edges;
}

std::optional<std::string> obstacle_to(Reorder method, const Matrix& matrix) {
  const auto reason = why_not_square(matrix);
  if (!reason || method == Reorder::none || method == Reorder::degree) return std::nullopt;
  return fmt::format("{} needs a square matrix ('--reorder degree' does not), and {}",
                     name_of(method), *reason);
}

Reordering::Reordering(const Matrix& matrix, Reorder method) : matrix_(matrix) {
  if (why_not_square(matrix)) {
    rows_ = by_count(row_lengths(matrix));
    columns_ = by_count(column_popularity(matrix));
    return;
  }
  vertices_.emplace(matrix);
  const Graph graph(vertices_->count(), edges_of(matrix, *vertices_), Triangle::both);
  rows_ = find_permutation(graph, method);
}

Matrix Reordering::apply() const {
  Matrix reordered;
  if (vertices_) {
    reordered = vertices_->subgraph(matrix_, rows_);
    reordered.rows = vertices_->axis_of(rows_, matrix_.rows);
    reordered.columns = vertices_->axis_of(rows_, matrix_.columns);
  } else {
    reordered = renumber(matrix_, numbering_by(rows_, rows_.size()),
                         numbering_by(columns_, columns_.size()));
    reordered.rows = matrix_.rows.select(rows_);
    reordered.columns = matrix_.columns.select(columns_);
  }
  reordered.sizes = matrix_.sizes;
  reordered.is_reordered = true;
  return reordered;
}

}  // namespace spbench::order
