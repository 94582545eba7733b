#include "kernels/formats/cuts.hpp"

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

Cuts make_cuts(const Matrix& matrix, const Problem& problem, CutRule rule) {
  Cuts cuts{{0, 0}};
  for (Index part = 1; part < problem.parts(); ++part) {
    cuts.push_back(rule(matrix, part, problem.parts()));
  }
  cuts.push_back({matrix.rows.count, matrix.nnz()});
  return cuts;
}

std::vector<Index> cut_by_cost(Index count, Index parts, const CostBefore& cost_before) {
  std::vector<Index> starts{0};
  for (Index part = 1; part < parts; ++part) {
    const Index goal = share_start(cost_before(count), part, parts);
    starts.push_back(first_where(
        {0, count}, [&](Index i) { return cost_before(i) + cost_before(i + 1) > 2 * goal; }));
  }
  starts.push_back(count);
  return starts;
}

Cuts cut_slices(const Matrix& matrix, const Problem& problem, Index height,
                const CostBefore& cost_before) {
  const Index rows = matrix.rows.count;
  Cuts cuts;
  for (const Index slice : cut_by_cost(divide_up(rows, height), problem.parts(), cost_before)) {
    cuts.push_back({std::min(slice * height, rows), slice});
  }
  return cuts;
}

void run_cuts(const Team& team, const Cuts& cuts,
              const std::function<void(Range rows, Range positions)>& body) {
  team.run([&](int part) {
    const kernel::Cut* cut = &cuts[static_cast<Index>(part)];
    body({cut[0].row, cut[1].row}, {cut[0].position, cut[1].position});
  });
}

}  // namespace spbench
