#include "formats/slim/plan.hpp"

#include <utility>

#include "core/dtype.hpp"
#include "formats/slim/popularity.hpp"
#include "formats/slim/row_groups.hpp"

namespace spbench::slim {
namespace {

using kernel::SlimWindow;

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
  const auto cuts = plan.cuts(team.size());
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

Index cache_bytes(const Problem& problem, std::size_t level, Index typical) {
  const auto& caches = problem.cache_bytes;
  return level <= caches.size() && caches[level - 1] > 0 ? caches[level - 1] : typical;
}

/// Putting the popular columns side by side lets more of them stay in cache. Each call must then
/// gather the operand, which pays only if its elements are read many times. A window's narrow span
/// of columns shows a locality that is worth more.
bool may_reorder_columns(const Matrix& matrix, const Problem& problem, int column_bytes) {
  const Index columns = matrix.columns.count;
  return problem.k == 1 && columns <= UINT32_MAX && column_bytes == bytes_to_hold(columns - 1) &&
         columns * element_bytes(problem.dtype) > 2 * cache_bytes(problem, 1, Index{32} << 10) &&
         matrix.nnz() >= 8 * columns;
}

}  // namespace

Plan::Plan(const Matrix& matrix, const Problem& problem, const Team& team)
    : windows(cut_windows(matrix, problem)), coding(matrix.values, problem.dtype, team) {
  const Index widest_offset = survey_windows(matrix, team, *this);
  column_bytes = bytes_to_hold(widest_offset);
  if (may_reorder_columns(matrix, problem, column_bytes))
    column_order = columns_by_popularity(matrix);
  if (!column_order.empty()) {
    for (SlimWindow& window : windows) window.base_column = 0;
  }

  const Index row_bytes = problem.k * element_bytes(problem.dtype);
  const Index own_cache = cache_bytes(problem, 2, Index{1} << 20);
  const Index all_caches =
      own_cache * static_cast<Index>(problem.threads) + cache_bytes(problem, 3, 0);
  const bool fills_lines = problem.k == 1 || row_bytes % kernel::slice_bytes == 0;
  if (problem.k == 1) slice_rows = kernel::slice_bytes / row_bytes;
  streaming = fills_lines && matrix.rows.count * row_bytes > all_caches / 2;
  prefetching = (widest_offset + 1) * row_bytes > 2 * own_cache;
}

std::vector<kernel::Cut> Plan::cuts(int parts) const {
  // Finishing a row costs about as much as two entries.
  const auto cost_before = [&](Index i) {
    return windows[i].first_entry + 2 * windows[i].first_row;
  };
  std::vector<kernel::Cut> cuts;
  for (Index part = 0; part <= static_cast<Index>(parts); ++part) {
    const Index goal = share_start(cost_before(window_count()), part, static_cast<Index>(parts));
    const Index window = first_where({0, window_count()}, [&](Index i) {
      return cost_before(i) + cost_before(i + 1) > 2 * goal;
    });
    cuts.push_back({windows[window].first_row, window});
  }
  return cuts;
}

Index Plan::column_array_bytes() const {
  return (windows.back().first_entry + kernel::slim_lookahead) * static_cast<Index>(column_bytes);
}

Index Plan::value_array_bytes() const {
  return (windows.back().first_entry + kernel::slim_lookahead) *
         static_cast<Index>(coding.bytes_an_entry());
}

Index Plan::total_bytes(Dtype dtype) const {
  return windows.size() * sizeof(SlimWindow) +
         windows.back().first_group * sizeof(kernel::SlimGroup) +
         windows.back().first_place * sizeof(kernel::U16) + column_array_bytes() +
         value_array_bytes() + column_order.size() * sizeof(std::uint32_t) +
         coding.table().size() * element_bytes(dtype);
}

}  // namespace spbench::slim
