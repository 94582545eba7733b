#pragma once

#include <vector>

#include "formats/format.hpp"
#include "formats/slim/layout.kernel.hpp"
#include "formats/slim/panels.hpp"
#include "formats/slim/value_coding.hpp"

namespace spbench::slim {

/// All that slim decides about a matrix, by measuring it.
struct Plan {
  Plan(const Matrix& matrix, const Problem& problem, const Team& team);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  bool wants_panels;
  std::optional<Panels> panels;
  const Matrix* stored;  ///< What the windows hold: the matrix, or its panels' segments.
  Index slice_rows = 1;
  Buffer<kernel::SlimWindow> windows;  ///< The last one only closes the ranges.
  ValueCoding coding;
  /// The column that each stored index stands for; empty if they are the same.
  Buffer<std::uint32_t> column_order;
  Index column_bytes = 1;
  bool streaming = false;
  bool prefetching = false;

  Index window_count() const { return windows.size() - 1; }
  bool has_bands() const { return windows.back().first_band > 0; }
  Range rows_of(Index window) const {
    return {windows[window].first_row, windows[window + 1].first_row};
  }
  Range entries_of(Index window) const {
    return {windows[window].first_entry, windows[window + 1].first_entry};
  }

  /// Whole windows of about equal cost. A cut's position is a window.
  Cuts cuts(Index parts) const;

 private:
  void cut_windows(const Problem& problem);
  /// Returns the widest column offset, or 0 if the columns are too few for that to matter.
  Index survey_windows(const Team& team);
};

}  // namespace spbench::slim
