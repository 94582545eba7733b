#pragma once

#include <optional>
#include <vector>

#include "kernels/formats/format.hpp"
#include "kernels/formats/slim/row_groups.hpp"
#include "kernels/formats/slim/segments.hpp"
#include "kernels/formats/slim/value_coding.hpp"
#include "kernels/shared/target.hpp"

namespace spbench::slim {

enum class Segmenting { none, repeats, panels };

/// All that slim decides about a matrix, by measuring it. The constructor makes every choice.
struct Plan {
  Plan(const Matrix& matrix, const Problem& problem, const Team& team);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  Tuning tuning;
  Segmenting segmenting = Segmenting::none;
  std::optional<Segments> segments;  ///< Empty if memory is too short for them.
  const Matrix* stored;              ///< What the windows hold: the matrix, or its segments.
  SliceShape slice;
  Buffer<kernel::SlimWindow> windows;  ///< The last one only closes the ranges.
  ValueCoding coding;
  /// The column that each stored index stands for; empty if they are the same.
  Buffer<std::uint32_t> column_order;
  Index column_bytes = 1;
  Index register_bytes = 0;  ///< How much of the operand is kept in registers, if any.
  kernel::Stores stores = kernel::Stores::ordinary;
  bool prefetching = false;  ///< Of the operand.
  bool prefetches_entries = false;
  /// SpMM has a buffer for each thread, from which it streams a result that starts inside a line.
  bool collects_unaligned_rows = false;

  Index window_count() const { return windows.size() - 1; }
  bool has_bands() const { return windows.back().first_band > 0; }
  bool has_tiers() const { return windows.back().first_tier > 0; }
  Range rows_of(Index window) const {
    return {windows[window].first_row, windows[window + 1].first_row};
  }
  Range entries_of(Index window) const {
    return {windows[window].first_entry, windows[window + 1].first_entry};
  }

  /// Whole windows of about equal cost. A cut's position is a window.
  Cuts cuts(Index parts) const;

 private:
  void choose_segments(const Matrix& matrix, const Problem& problem, const Team& team);
  void choose_columns(const Matrix& matrix, const Problem& problem, Index widest_offset);
  void choose_stores(const Problem& problem);
  void cut_windows(const Problem& problem);
  /// Returns the widest column offset.
  Index survey_windows(const Team& team);
};

}  // namespace spbench::slim
