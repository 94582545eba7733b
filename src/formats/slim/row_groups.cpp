#include "formats/slim/row_groups.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace spbench::slim {

void RowGroups::assign(const Matrix& matrix, Range rows) {
  matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets_);
  groups_.clear();
  places_.clear();
  Index differences = 0;
  for (Index row = 1; row < rows.size(); ++row) differences |= length(row) ^ length(0);
  if (differences == 0) {
    groups_.push_back({length(0), rows.size()});
    return;
  }
  sort_by_length(rows.size());
  for (const kernel::U16 place : places_) {
    if (groups_.empty() || groups_.back().length != length(place)) {
      groups_.push_back({length(place), 0});
    }
    ++groups_.back().rows;
  }
}

/// By counting, since most rows are short; the long ones share the last bin.
void RowGroups::sort_by_length(Index rows) {
  constexpr Index long_row = 255;
  std::array<Index, long_row + 1> next{};
  for (Index row = 0; row < rows; ++row) ++next[std::min(length(row), long_row)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  const auto short_rows = static_cast<std::ptrdiff_t>(next.back());

  places_.resize(rows);
  for (Index row = 0; row < rows; ++row) {
    places_[next[std::min(length(row), long_row)]++] = static_cast<kernel::U16>(row);
  }
  std::sort(places_.begin() + short_rows, places_.end(),
            [&](Index a, Index b) { return std::pair(length(a), a) < std::pair(length(b), b); });
}

bool RowGroups::keeps_entry_order(Index slice_rows) const {
  const kernel::SlimGroup& group = groups_.front();
  return places_.empty() && (slice_rows == 1 || group.length <= 1 || group.rows < slice_rows);
}

void RowGroups::place_entries(Index slice_rows, Buffer<Index>& targets) const {
  targets.resize(offsets_.back() - offsets_.front());
  Index target = offsets_.front();
  Index row = 0;
  const auto lay_out = [&](Index abreast, Index row_length) {
    for (Index lane = 0; lane < abreast; ++lane, ++row) {
      const Index first = offsets_[places_.empty() ? row : places_[row]] - offsets_.front();
      for (Index step = 0; step < row_length; ++step) {
        targets[first + step] = target + step * abreast + lane;
      }
    }
    target += abreast * row_length;
  };
  for (const kernel::SlimGroup& group : groups_) {
    for (Index i = 0; i < group.rows / slice_rows; ++i) lay_out(slice_rows, group.length);
    for (Index i = 0; i < group.rows % slice_rows; ++i) lay_out(1, group.length);
  }
}

}  // namespace spbench::slim
