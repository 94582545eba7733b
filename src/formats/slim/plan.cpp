#include "formats/slim/plan.hpp"

#include <utility>

#include "core/dtype.hpp"
#include "formats/slim/popularity.hpp"
#include "formats/slim/row_groups.hpp"

namespace spbench::slim {
namespace {

using kernel::SlimWindow;

/// Unless the window is a single row.
constexpr Index most_window_entries = Index{1} << 17;

Buffer<SlimWindow> cut_windows(const Matrix& matrix, const Problem& problem) {
  // Threads get whole windows, so there must be enough of them to balance.
  const Index windows_wanted = 32 * static_cast<Index>(problem.threads);
  const Index most_entries =
      std::clamp<Index>(matrix.nnz() / windows_wanted, 1024, most_window_entries);
  const Index rows_a_line = kernel::slice_bytes / element_bytes(problem.dtype);

  Buffer<SlimWindow> windows;
  for (Index row = 0; row < matrix.rows.count;) {
    const Index first_entry = matrix.row_offsets[row];
    windows.push_back({row, first_entry, 0, 0, 0});
    const auto overflows = [&](Index last) {
      return matrix.row_offsets[last + 1] - first_entry > most_entries;
    };
    Index end = std::min(row + kernel::window_rows, matrix.rows.count);
    if (overflows(end - 1)) end = first_where({row + 1, end}, overflows);
    // Results are streamed only from the start of a cache line.
    const Index aligned_end = end - end % rows_a_line;
    row = end < matrix.rows.count && aligned_end > row ? aligned_end : end;
  }
  windows.push_back({matrix.rows.count, matrix.nnz(), 0, 0, 0});
  return windows;
}

/// The lowest column and one past the highest.
Range column_span(const Matrix& matrix, Range entries, Buffer<Index>& columns) {
  Range span{entries.size() > 0 ? UINT64_MAX : 0, 1};
  for_each_batch(entries, [&](Range batch) {
    matrix.column_ids.read(batch, columns);
    Range local = span;
    for (const Index column : columns) {
      local = {std::min(local.begin, column), std::max(local.end, column + 1)};
    }
    span = local;
  });
  return span;
}

/// Counts each window's groups and places, and finds its base. Returns the widest column offset, or
/// 0 if the columns are too few for that to matter.
Index survey_windows(const Matrix& matrix, const Team& team, Plan& plan) {
  const auto cuts = plan.cuts(static_cast<Index>(team.size()));
  std::vector<Index> widest(cuts.size());
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    RowGroups groups;
    Buffer<Index> columns;
    for (Index i = cuts[part].position; i < cuts[part + 1].position; ++i) {
      groups.assign(matrix, plan.rows_of(i));
      plan.windows[i].first_group = groups.groups().size();
      plan.windows[i].first_place = groups.places().size();
      // No base can narrow an index that is one byte already.
      if (bytes_to_hold(matrix.columns.count) == 1) continue;
      const Range span = column_span(matrix, plan.entries_of(i), columns);
      plan.windows[i].base_column = span.begin;
      widest[part] = std::max(widest[part], span.size() - 1);
    }
  });
  Index group = 0;
  Index place = 0;
  for (SlimWindow& window : plan.windows) {
    group += std::exchange(window.first_group, group);
    place += std::exchange(window.first_place, place);
  }
  return std::ranges::max(widest);
}

/// Putting the popular columns side by side lets more of them stay in cache. Each call must then
/// gather the operand, which pays only if its elements are read many times. A window's narrow span
/// of columns shows a locality that is worth more.
bool may_reorder_columns(const Matrix& matrix, const Problem& problem, Index widest_offset) {
  const Index columns = matrix.columns.count;
  return problem.k == 1 && columns <= UINT32_MAX &&
         bytes_to_hold(widest_offset) == bytes_to_hold(columns - 1) &&
         columns * element_bytes(problem.dtype) > 2 * problem.cache(1) &&
         matrix.nnz() >= 8 * columns;
}

}  // namespace

Plan::Plan(const Matrix& matrix, const Problem& problem, const Team& team)
    : windows(cut_windows(matrix, problem)), coding(matrix, problem.dtype, team) {
  const Index widest_offset = survey_windows(matrix, team, *this);
  column_bytes = static_cast<Index>(bytes_to_hold(widest_offset));
  if (may_reorder_columns(matrix, problem, widest_offset))
    column_order = columns_by_popularity(matrix);
  if (!column_order.empty()) {
    for (SlimWindow& window : windows) window.base_column = 0;
  }

  if (problem.k == 1) slice_rows = kernel::slice_bytes / problem.row_bytes();
  streaming = problem.should_stream(matrix.rows.count, slice_rows);
  prefetching = (widest_offset + 1) * problem.row_bytes() > 2 * problem.cache(2);
}

Cuts Plan::cuts(Index parts) const {
  // Finishing a row costs about as much as two entries.
  const auto cost_before = [&](Index i) {
    return windows[i].first_entry + 2 * windows[i].first_row;
  };
  Cuts cuts;
  for (const Index window : cut_by_cost(window_count(), parts, cost_before)) {
    cuts.push_back({windows[window].first_row, window});
  }
  return cuts;
}

}  // namespace spbench::slim
