#include "kernels/formats/slim/plan.hpp"

#include <utility>

#include "kernels/formats/slim/panels.hpp"
#include "kernels/formats/slim/popularity.hpp"
#include "kernels/formats/slim/repeats.hpp"

namespace spbench::slim {
namespace {

using kernel::SlimWindow;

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

/// Putting the popular columns side by side lets more of them stay in cache. Each call must then
/// gather the operand, which pays only if its elements are read many times.
bool may_gain_from_popular_order(const Matrix& matrix, const Problem& problem,
                                 const Tuning& tuning) {
  const double columns = real(matrix.columns.count);
  return columns * real(problem.element_bytes()) >
             tuning.popular_operand_caches * real(problem.cache(1)) &&
         real(matrix.nnz()) >= tuning.popular_reads * columns &&
         reads_are_scattered(matrix, problem, tuning);
}

/// Tiers need AVX2 or AVX-512, which expand elements of 4 and 8 bytes.
SliceShape slice_shape(const Problem& problem) {
  if (problem.k > 1) return {};
  const Index bytes = problem.element_bytes();
  const bool expands = problem.cpu.vector_bytes >= 32 && (bytes == 4 || bytes == 8);
  return {kernel::slice_bytes / bytes,
          expands ? kernel::slice_bytes / problem.cpu.vector_bytes : 0};
}

/// AVX-512 permutes two vectors at once. With more than four, loads are as fast.
Index register_bytes_for(Index columns, const Problem& problem) {
  const bool permutes = problem.k == 1 && problem.cpu.vector_bytes == 64 &&
                        problem.element_bytes() >= 4 && !is_complex(problem.dtype);
  const Index bytes = round_up(columns * problem.element_bytes(), 128);
  return permutes && bytes <= 256 ? bytes : 0;
}

}  // namespace

Plan::Plan(const Matrix& matrix, const Problem& problem, const Team& team)
    : tuning(problem),
      stored(&matrix),
      slice(slice_shape(problem)),
      coding(matrix, problem.dtype, team, tuning.coded_values) {
  choose_segments(matrix, problem, team);
  cut_windows(problem);
  const Index widest_offset = survey_windows(team);
  choose_columns(matrix, problem, widest_offset);
  choose_stores(problem);

  // A panel fits the cache, so only the first reading of each of its lines can miss.
  const Index operand_lines =
      matrix.columns.count * std::min(problem.row_bytes(), cache_line_bytes) / cache_line_bytes;
  const bool misses = segments && segmenting == Segmenting::panels
                          ? real(matrix.nnz()) < tuning.panel_prefetch_reads * real(operand_lines)
                          : real((widest_offset + 1) * problem.row_bytes()) >
                                    tuning.far_operand_caches * real(problem.cache(2)) &&
                                (problem.k > 1 || reads_are_scattered(matrix, problem, tuning));
  prefetching = register_bytes == 0 && tuning.prefetch.value_or(misses);
  // With narrow vectors a step is bound by its instructions, unless its entries come from memory.
  prefetches_entries =
      problem.cpu.vector_bytes == 64 || prefetching ||
      stored->nnz() * (column_bytes + coding.bytes_an_entry()) > 2 * problem.cache(3);
}

void Plan::choose_segments(const Matrix& matrix, const Problem& problem, const Team& team) {
  if (matrix.nnz() == 0 || matrix.nnz() > UINT32_MAX) return;
  if (tuning.repeats ? *tuning.repeats
                     : tuning.panels != true && gains_from_repeats(matrix, tuning)) {
    segmenting = Segmenting::repeats;
    if (has_room_for_segments(matrix)) segments = share_repeats(matrix, team);
  } else if (tuning.panels ? *tuning.panels : gains_from_panels(matrix, problem, tuning)) {
    segmenting = Segmenting::panels;
    if (has_room_for_segments(matrix))
      segments = cut_into_panels(matrix, problem, tuning.tile_bits(problem), team);
  }
  if (segments) stored = &segments->matrix;
}

void Plan::choose_columns(const Matrix& matrix, const Problem& problem, Index widest_offset) {
  const Index columns = matrix.columns.count;
  const auto whole_bytes = static_cast<Index>(bytes_to_hold(std::max<Index>(columns, 1) - 1));
  const bool narrows = tuning.narrow_columns.value_or(true);
  column_bytes = static_cast<Index>(bytes_to_hold(widest_offset));
  if (narrows && tuning.registers.value_or(tuning.popular_order != true && tuning.prefetch != true))
    register_bytes = register_bytes_for(widest_offset + 1, problem);

  // Segments, bands and narrow windows each have a locality that is worth more than popularity.
  const bool can_reorder =
      problem.k == 1 && columns <= UINT32_MAX && !segments && !has_bands() && register_bytes == 0;
  if (can_reorder &&
      tuning.popular_order.value_or(column_bytes == whole_bytes &&
                                    may_gain_from_popular_order(matrix, problem, tuning)))
    column_order = columns_by_popularity(matrix, tuning);
  if (!column_order.empty()) {
    for (SlimWindow& window : windows) window.base_column = 0;
    column_bytes = whole_bytes;
  }
  if (!narrows) column_bytes = std::max<Index>(whole_bytes, 4);
}

// A half or a quarter of a line can be streamed too, in the windows that keep their rows in order.
void Plan::choose_stores(const Problem& problem) {
  const Index written = problem.row_bytes() * slice.rows;
  const bool fills_lines = written % cache_line_bytes == 0 || written == 32 || written == 16;
  if (fills_lines && (segments || !problem.result_by_columns()) &&
      tuning.stream.value_or(problem.result_outgrows_caches(stored->rows.count))) {
    stores = tuning.stream.value_or(!problem.cpu.streams_slowly) ? kernel::Stores::streamed
                                                                 : kernel::Stores::prefetched;
  }
  collects_unaligned_rows = problem.takes_unaligned_arrays && stores == kernel::Stores::streamed &&
                            !segments && problem.k > 1 &&
                            problem.row_bytes() % cache_line_bytes == 0 &&
                            kernel::spmm_window_rows * problem.row_bytes() <= problem.cache(2);
}

void Plan::cut_windows(const Problem& problem) {
  const Matrix& matrix = *stored;
  const auto wanted = static_cast<Index>(std::max(tuning.windows_a_thread, 1.0)) * problem.parts();
  Index usual_entries = matrix.nnz() / wanted;
  // Very long rows are summed one at a time anyway.
  const double mean_length = real(matrix.nnz()) / real(std::max<Index>(matrix.rows.count, 1));
  if (problem.k == 1 && mean_length < 256) {
    usual_entries = std::max(
        usual_entries,
        std::min(static_cast<Index>(tuning.rows_a_window * mean_length), 8 * usual_entries));
  }
  const Index most_entries = std::clamp<Index>(usual_entries, 1024, Index{1} << 17);

  const Index most_rows = problem.k == 1 ? kernel::window_rows : kernel::spmm_window_rows;
  const Index rows_a_line = kernel::slice_bytes / problem.element_bytes();
  for (Index row = 0; row < matrix.rows.count;) {
    const Index first_entry = matrix.row_offsets[row];
    windows.push_back({row, first_entry});
    const auto overflows = [&](Index last) {
      return matrix.row_offsets[last + 1] - first_entry > most_entries;
    };
    const Index border =
        segments ? *std::ranges::upper_bound(segments->borders, row) : matrix.rows.count;
    Index end = std::min(row + most_rows, border);
    if (overflows(end - 1)) end = first_where({row + 1, end}, overflows);
    // Results are streamed only from the start of a cache line.
    const Index aligned_end = end - end % rows_a_line;
    row = end < border && aligned_end > row ? aligned_end : end;
  }
  windows.push_back({matrix.rows.count, matrix.nnz()});
}

Index Plan::survey_windows(const Team& team) {
  const Cuts shares = cuts(static_cast<Index>(team.size()));
  // No base can narrow an index that is one byte already.
  const bool has_few_columns = bytes_to_hold(stored->columns.count) == 1;
  std::vector<Index> widest(shares.size(),
                            has_few_columns ? std::max<Index>(stored->columns.count, 1) - 1 : 0);
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    RowGroups rows(*stored, slice, tuning);
    Buffer<Index> columns;
    for (Index i = shares[part].position; i < shares[part + 1].position; ++i) {
      rows.assign(rows_of(i));
      windows[i].first_column = rows.stored_column_count();
      windows[i].first_band = rows.bands().size();
      windows[i].first_group = rows.groups().size();
      windows[i].first_listed_row = rows.row_order().size();
      windows[i].first_tier = rows.tiers().list().size();
      windows[i].first_mask = rows.tiers().mask_count();
      if (has_few_columns) continue;
      const Range span = column_span(*stored, entries_of(i), columns);
      windows[i].base_column = span.begin;
      widest[part] = std::max(widest[part], span.size() - 1);
    }
  });
  // So far these are counts.
  for (const auto first :
       {&SlimWindow::first_column, &SlimWindow::first_band, &SlimWindow::first_group,
        &SlimWindow::first_listed_row, &SlimWindow::first_tier, &SlimWindow::first_mask}) {
    Index total = 0;
    for (SlimWindow& window : windows) total += std::exchange(window.*first, total);
  }
  return std::ranges::max(widest);
}

Cuts Plan::cuts(Index parts) const {
  const auto cost_before = [&](Index i) {
    return windows[i].first_entry +
           static_cast<Index>(tuning.row_cost * real(windows[i].first_row));
  };
  Cuts cuts;
  for (const Index window : cut_by_cost(window_count(), parts, cost_before)) {
    cuts.push_back({windows[window].first_row, window});
  }
  return cuts;
}

}  // namespace spbench::slim
