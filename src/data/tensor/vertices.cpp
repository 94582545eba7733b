#include "data/tensor/vertices.hpp"

#include <fmt/format.h>

#include <iterator>

#include "base/text.hpp"

namespace spbench {
namespace {

Buffer<Index> looked_up(std::span<const Index> table, std::span<const Index> positions) {
  Buffer<Index> found(positions.size());
  std::ranges::transform(positions, found.begin(), [&](Index i) { return table[i]; });
  return found;
}

/// Both are ascending.
void replace_by_positions(Buffer<Index>& some, const Buffer<Index>& all) {
  Index position = 0;
  for (Index& index : some) {
    while (all[position] != index) ++position;
    index = position;
  }
}

}  // namespace

std::optional<std::string> why_not_square(const Matrix& matrix) {
  const auto rows = matrix.rows.logical_size();
  const auto columns = matrix.columns.logical_size();
  if (rows && rows == columns) return std::nullopt;
  if (!rows || !columns) return "the matrix has a side of more than 2^63 indices";
  std::string reason =
      fmt::format("the matrix is {} x {}", with_commas(*rows), with_commas(*columns));
  // A file without a header cannot show that its last rows or columns are empty.
  const Index larger = std::max(*rows, *columns);
  if (matrix.order() == 2 && 2 * std::min(*rows, *columns) > larger)
    reason +=
        fmt::format("; if it only ends in empty rows or columns, give --dims {0}x{0}", larger);
  return reason;
}

Vertices::Vertices(const Matrix& matrix) {
  matrix.rows.read_logical({0, matrix.rows.count}, of_row);
  matrix.columns.read_logical({0, matrix.columns.count}, of_column);
  if (of_row == of_column) {
    logical = std::move(of_row);
    of_row = of_column = in_order(count());
    return;
  }
  std::ranges::set_union(of_row, of_column, std::back_inserter(logical));
  replace_by_positions(of_row, logical);
  replace_by_positions(of_column, logical);
}

Matrix Vertices::subgraph(const Matrix& matrix, std::span<const Index> chosen) const {
  const Numbering numbers = numbering_by(chosen, count());
  return renumber(matrix, {numbers.count, looked_up(numbers.of_stored, of_row)},
                  {numbers.count, looked_up(numbers.of_stored, of_column)});
}

Axis Vertices::axis_of(std::span<const Index> chosen, const Axis& side) const {
  return side.uncompacted().select(looked_up(logical, chosen));
}

}  // namespace spbench
