#include "formats/cuts.hpp"

namespace spbench {

kernel::Cut cut_rows_evenly(const Matrix& matrix, Index part, Index parts) {
  const Index row = share_start(matrix.rows.count, part, parts);
  return {row, matrix.row_offsets[row]};
}

kernel::Cut cut_between_rows(const Matrix& matrix, Index part, Index parts) {
  const auto [row, entry] = cut_entries_evenly(matrix, part, parts);
  const Index start = matrix.row_offsets[row];
  if (entry == start) return {row, start};
  const Index end = matrix.row_offsets[row + 1];
  return entry - start <= end - entry ? kernel::Cut{row, start} : kernel::Cut{row + 1, end};
}

kernel::Cut cut_entries_evenly(const Matrix& matrix, Index part, Index parts) {
  const Index entry = share_start(matrix.nnz(), part, parts);
  return {matrix.row_of(entry), entry};
}

kernel::Cut cut_merge_path(const Matrix& matrix, Index part, Index parts) {
  const Index steps = share_start(matrix.rows.count + matrix.nnz(), part, parts);
  const auto is_unfinished = [&](Index row) { return matrix.row_offsets[row + 1] + row >= steps; };
  const Index row = first_where({0, matrix.rows.count}, is_unfinished);
  return {row, steps - row};
}

std::vector<kernel::Cut> make_cuts(const Matrix& matrix, int parts, CutRule rule) {
  std::vector<kernel::Cut> cuts{{0, 0}};
  for (int part = 1; part < parts; ++part) {
    cuts.push_back(rule(matrix, static_cast<Index>(part), static_cast<Index>(parts)));
  }
  cuts.push_back({matrix.rows.count, matrix.nnz()});
  return cuts;
}

}  // namespace spbench
