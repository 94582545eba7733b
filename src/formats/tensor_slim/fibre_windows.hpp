// Cuts sorted entries into fibres, and the fibres into windows that are ordered by length.
#pragma once

#include "formats/tensor_slim/layout.kernel.hpp"
#include "formats/tensor_slim/plan.hpp"

namespace spbench::tensor_slim {

/// The windows of one range of entries. Their groups and fibres count from the range's start.
struct FibreWindows {
  /// `rows` is the size of the output mode. A window ends soon after `window_entries` entries.
  FibreWindows(const CooEntries& sorted, Range range, const Layout& layout, Index rows,
               Index window_entries);

  Buffer<kernel::FibreWindow> windows;
  Buffer<kernel::FibreGroup> groups;
  /// For each fibre, in the order of the groups: its first entry, counted from the window's.
  Buffer<std::uint16_t> starts;
};

/// The most that `window_entries` may be.
inline constexpr Index most_window_entries = 1 << 14;

}  // namespace spbench::tensor_slim
