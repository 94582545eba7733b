#include "kernels/formats/slim/tiers.hpp"

#include <algorithm>
#include <array>

namespace spbench::slim {

double RowTiers::saving(kernel::SlimTier tier, Index ending_rows) const {
  const Index slices = divide_up(tier.rows, slice_rows_);
  const Index idle_lanes = (slices * slice_rows_ - tier.rows) * tier.steps;
  return static_cast<double>(ending_rows) +
         tuning_.leftover_row_cost * static_cast<double>(ending_rows % slice_rows_) -
         tuning_.tier_expand_cost * static_cast<double>(slices * vectors_a_slice_) -
         static_cast<double>(idle_lanes);
}

void RowTiers::clear() {
  tiers_.clear();
  depth_ = 0;
}

void RowTiers::assign(std::span<const Index> offsets) {
  clear();
  if (vectors_a_slice_ == 0 || tuning_.tiers == false) return;
  constexpr Index long_row = 255;
  std::array<Index, long_row + 1> rows_by_length{};
  for (Index row = 0; row + 1 < offsets.size(); ++row)
    ++rows_by_length[std::min(offsets[row + 1] - offsets[row], long_row)];

  Index rows_left = offsets.size() - 1;
  Index reached = 0;
  double total = 0;
  double best_total = 0;
  std::size_t best_count = 0;
  for (Index length = 0; length < long_row && rows_left >= slice_rows_; ++length) {
    const Index ending_rows = rows_by_length[length];
    if (ending_rows == 0) continue;
    tiers_.push_back(
        {static_cast<kernel::U16>(rows_left), static_cast<kernel::U16>(length - reached)});
    total += saving(tiers_.back(), ending_rows);
    rows_left -= ending_rows;
    reached = length;
    if (!tuning_.tiers.value_or(total > best_total)) continue;
    best_total = total;
    best_count = tiers_.size();
    depth_ = length;
  }
  tiers_.resize(best_count);
  std::ranges::reverse(tiers_);
}

Index RowTiers::mask_count() const {
  Index count = 0;
  for (const kernel::SlimTier tier : tiers_) count += divide_up(tier.rows, slice_rows_);
  return count;
}

// The top tier is stored last, so this goes backward from the window's end.
Buffer<Index> RowTiers::place_entries(std::span<const Index> offsets,
                                      std::span<Index> targets) const {
  Buffer<Index> masks(mask_count());
  if (tiers_.empty()) return masks;
  std::vector<Range> unplaced(offsets.size() - 1);
  for (Index row = 0; row < unplaced.size(); ++row)
    unplaced[row] = {offsets[row] - offsets.front(), offsets[row + 1] - offsets.front()};

  Index first_target = offsets.back();
  Index first_mask = masks.size();
  for (Index index = tiers_.size(); index-- > 0;) {
    const Index rows = tiers_[index].rows;
    const Index steps = tiers_[index].steps;
    first_target -= rows * steps;
    first_mask -= divide_up(rows, slice_rows_);
    Index going_on = 0;
    for (Index first = 0, slice = first_mask; first < rows; first += slice_rows_, ++slice) {
      const Index abreast = std::min(slice_rows_, rows - first);
      Index mask = 0;
      for (Index lane = 0; lane < abreast; ++lane) {
        Range entries = unplaced[first + lane];
        for (Index step = 0; step < steps; ++step)
          targets[entries.begin++] = first_target + first * steps + step * abreast + lane;
        const Index goes_on = entries.size() > 0 ? 1 : 0;
        mask |= goes_on << lane;
        unplaced[going_on] = entries;
        going_on += goes_on;
      }
      masks[slice] = mask;
    }
  }
  return masks;
}

}  // namespace spbench::slim
