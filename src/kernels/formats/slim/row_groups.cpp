#include "kernels/formats/slim/row_groups.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace spbench::slim {

void RowGroups::assign(Range rows) {
  matrix_.row_offsets.read({rows.begin, rows.end + 1}, offsets_);
  bands_.clear();
  groups_.clear();
  row_order_.clear();
  tiers_.clear();
  Index changes = 0;
  for (Index row = 1; row < rows.size(); ++row) changes += length(row) != length(row - 1) ? 1 : 0;
  // A band needs runs of equal rows, and saves nothing on rows of one entry.
  const bool has_runs =
      (changes + 1) * slice_rows_ <= rows.size() && start(rows.size()) >= 2 * rows.size();
  if (slice_rows_ > 1 && tuning_.bands.value_or(has_runs)) find_bands(rows.size());

  const bool is_in_slices = rows.begin % slice_rows_ == 0 && rows.size() % slice_rows_ == 0;
  if (changes == 0 && is_in_slices && bands_.empty()) {
    groups_.push_back({length(0), rows.size()});
    return;
  }
  // Neighbours often share rows of the operand, which matters more than one misprediction in a long
  // row.
  if (slice_rows_ == 1 &&
      real(start(rows.size())) >= tuning_.unsorted_row_length * real(rows.size())) {
    for (Index row = 0; row < rows.size(); ++row) add_to_groups(length(row));
    return;
  }

  if (bands_.empty()) tiers_.assign(offsets_);
  if (tiers_.list().empty()) {
    sort_by_length(rows.size());
  } else {
    deep_rows_.resize(rows.size());
    Index deep = 0;
    for (Index row = 0; row < rows.size(); ++row) {
      deep_rows_[deep] = static_cast<kernel::U16>(row);
      deep += length(row) > tiers_.depth() ? 1 : 0;
    }
    sort_by_length(deep);
  }
  for (const kernel::U16 place : row_order_) add_to_groups(grouped_entries(place).size());
}

void RowGroups::add_to_groups(Index entries) {
  if (groups_.empty() || groups_.back().length != entries) groups_.push_back({entries, 0});
  ++groups_.back().rows;
}

Range RowGroups::grouped_entries(Index place) const {
  const Index row = tiers_.list().empty() ? place : deep_rows_[place];
  return {start(row) + tiers_.depth(), start(row + 1)};
}

bool RowGroups::repeats_row_above(Index row) const {
  const auto own = std::span(columns_).subspan(start(row), length(row));
  return std::ranges::equal(std::span(columns_).subspan(start(row - 1), length(row - 1)), own,
                            [](Index above, Index column) { return above + 1 == column; });
}

void RowGroups::find_bands(Index rows) {
  matrix_.column_ids.read({offsets_.front(), offsets_.back()}, columns_);
  for (Index first = 0, end = 1; first < rows; first = end++) {
    while (end < rows && repeats_row_above(end)) ++end;
    const Index in_slices = (end - first) / slice_rows_ * slice_rows_;
    if (in_slices == 0 || length(first) == 0) continue;
    bands_.push_back({static_cast<kernel::U32>(length(first)), static_cast<kernel::U16>(first),
                      static_cast<kernel::U16>(in_slices)});
  }
  // A few by chance would only cost the matrix its other strategies.
  if (!tuning_.bands.value_or(real(band_entries()) >= tuning_.bands_share * real(columns_.size())))
    bands_.clear();
}

/// The rows outside the bands. By counting, since most are short; the long ones share the last bin.
void RowGroups::sort_by_length(Index rows) {
  const auto for_each_row = [&](auto visit) {
    Index row = 0;
    for (const kernel::SlimBand& band : bands_) {
      for (; row < band.first_row; ++row) visit(row);
      row += band.rows;
    }
    for (; row < rows; ++row) visit(row);
  };
  const auto length = [&](Index place) { return grouped_entries(place).size(); };
  constexpr Index long_row = 255;
  std::array<Index, long_row + 2> next{};
  for_each_row([&](Index row) { ++next[std::min(length(row), long_row)]; });
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  const auto short_rows = static_cast<std::ptrdiff_t>(next[long_row]);

  row_order_.resize(next.back());
  for_each_row([&](Index row) {
    row_order_[next[std::min(length(row), long_row)]++] = static_cast<kernel::U16>(row);
  });
  std::sort(row_order_.begin() + short_rows, row_order_.end(),
            [&](Index a, Index b) { return std::pair(length(a), a) < std::pair(length(b), b); });
}

Index RowGroups::band_entries() const {
  Index entries = 0;
  for (const kernel::SlimBand& band : bands_) entries += Index{band.length} * band.rows;
  return entries;
}

Index RowGroups::stored_column_count() const {
  Index count = offsets_.back() - offsets_.front() - band_entries();
  for (const kernel::SlimBand& band : bands_) count += band.length;
  return tiers_.list().empty() ? count : count + slice_rows_;
}

bool RowGroups::keeps_entry_order() const {
  // So a huge row, which is alone in its window, needs no list of targets.
  if (offsets_.size() == 2) return true;
  return bands_.empty() && row_order_.empty() && tiers_.list().empty() &&
         (slice_rows_ == 1 || groups_.front().length <= 1);
}

Buffer<Index> RowGroups::place_entries(Buffer<Index>& targets) const {
  targets.resize(offsets_.back() - offsets_.front());
  Index target = offsets_.front();
  const auto lay_out = [&](Index abreast, Index row_length, auto row_in_lane) {
    for (Index lane = 0; lane < abreast; ++lane) {
      const Index first = grouped_entries(row_in_lane(lane)).begin;
      for (Index step = 0; step < row_length; ++step)
        targets[first + step] = target + step * abreast + lane;
    }
    target += abreast * row_length;
  };
  for (const kernel::SlimBand& band : bands_) {
    for (Index done = 0; done < band.rows; done += slice_rows_) {
      lay_out(slice_rows_, band.length, [&](Index lane) { return band.first_row + done + lane; });
    }
  }
  Index done = 0;
  const auto placed_row = [&](Index lane) -> Index {
    return row_order_.empty() ? done + lane : row_order_[done + lane];
  };
  for (const kernel::SlimGroup& group : groups_) {
    const Index end = done + group.rows;
    for (; done + slice_rows_ <= end; done += slice_rows_)
      lay_out(slice_rows_, group.length, placed_row);
    for (; done < end; ++done) lay_out(1, group.length, placed_row);
  }
  return tiers_.place_entries(offsets_, targets);
}

void RowGroups::lay_out_columns(std::span<const Index> targets, Buffer<Index>& stored) const {
  stored.resize(stored_column_count());
  Index* next = stored.data();
  for (const kernel::SlimBand& band : bands_)
    next = std::copy_n(&columns_[start(band.first_row)], band.length, next);
  const Index first_target = offsets_.front() + band_entries();
  for (const Index row : row_order_) {
    for (Index entry = start(row); entry < start(row + 1); ++entry)
      next[targets[entry] - first_target] = columns_[entry];
  }
}

}  // namespace spbench::slim
