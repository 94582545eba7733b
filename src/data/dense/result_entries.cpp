#include "data/dense/result_entries.hpp"

#include <algorithm>
#include <utility>
#include "base/system/parallel.hpp"

namespace spbench {

EntryView dense_entries(const Axis& rows, std::optional<Index> width, ReadNumbers read) {
  const Index k = width.value_or(1);
  EntryView view{rows.sizes, rows.count * k, {}};
  if (width) view.sizes.push_back(k);
  view.read = [&rows, k, order = view.sizes.size(), read = std::move(read)](Range range,
                                                                            Entries& entries) {
    entries.coordinates.resize(order);
    entries.resize(range.size());
    for (std::size_t mode = 0; mode < order; ++mode) {
      Buffer<Index>& coordinates = entries.coordinates[mode];
      const bool is_row_mode = mode < rows.modes.size();
      for (Index i = 0; i < range.size(); ++i) {
        coordinates[i] = is_row_mode ? (range.begin + i) / k : (range.begin + i) % k;
      }
      if (is_row_mode) rows.look_up(mode, coordinates);
    }
    read(range, entries);
  };
  return view;
}

void scatter_entries(const EntryView& view, std::span<double> matrix) {
  parallel_ranges(view.count, batch_size, [&](Range range) {
    Entries batch(2);
    view.read(range, batch);
    for (Index i = 0; i < batch.size(); ++i)
      matrix[batch.coordinates[0][i] * view.sizes[1] + batch.coordinates[1][i]] = batch.values[i];
  });
}

void complete_columns(std::span<double> factor, Index rank) {
  Index filled = 0;
  for (Index i = 0; i < factor.size() && filled < rank; ++i)
    filled = factor[i] != 0 ? std::max(filled, i % rank + 1) : filled;
  for (Index first = 0; first < factor.size() && filled < rank; first += rank) {
    const std::span<double> row = factor.subspan(first, rank);
    if (std::ranges::all_of(row, [](double element) { return element == 0; })) row[filled++] = 1;
  }
}

EntryView without_empty_rows(EntryView view, const Matrix& matrix) {
  view.read = [&matrix, count = view.count, read = view.read](Range range, Entries& entries) {
    read(range, entries);
    Index kept = 0;
    for (Index i = range.begin; i < range.end; ++i) {
      const Index row = i / (count / matrix.rows.count);
      if (matrix.row_offsets[row] == matrix.row_offsets[row + 1]) continue;
      for (Buffer<Index>& mode : entries.coordinates) mode[kept] = mode[i - range.begin];
      entries.copy(i - range.begin, kept++);
    }
    entries.resize(kept);
  };
  return view;
}

EntryView sparse_entries(const Matrix& matrix, ReadNumbers read) {
  // A transposed matrix has its own rows first, and any other the modes as the file has them.
  std::vector<std::size_t> modes = matrix.rows.modes;
  modes.insert(modes.end(), matrix.columns.modes.begin(), matrix.columns.modes.end());
  if (!matrix.is_transposed) std::ranges::sort(modes);
  EntryView view{{}, matrix.nnz(), {}};
  for (const std::size_t mode : modes) view.sizes.push_back(matrix.sizes[mode]);
  view.read = [&matrix, modes, read = std::move(read)](Range range, Entries& entries) {
    matrix.read_entries(range, entries);
    auto by_mode = std::exchange(entries.coordinates, {});
    for (const std::size_t mode : modes) entries.coordinates.push_back(std::move(by_mode[mode]));
    read(range, entries);
  };
  return view;
}

}  // namespace spbench
