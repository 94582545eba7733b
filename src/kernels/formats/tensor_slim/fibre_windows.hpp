// Gathers neighbouring fibres into windows, and orders each window's by their length.
#pragma once

#include "kernels/formats/tensor_slim/fibres.hpp"
#include "kernels/formats/tensor_slim/layout.kernel.hpp"

namespace spbench::tensor_slim {

/// The windows of one range of fibres. Their positions count from the range's start.
struct FibreWindows {
  /// `rows` is the size of the output mode. A window ends soon after `window_entries` entries.
  FibreWindows(const EntryWords& sorted, const Fibres& fibres, Range range, const CopyPlan& plan,
               Index rows, Index window_entries);

  Buffer<kernel::FibreWindow> windows;
  kernel::FibreWindow totals{};  ///< Where a further window would start.
  Buffer<kernel::FibreGroup> groups;
  Buffer<Index> firsts;  ///< The first fibre of each set of twins, in the order of the groups.
};

}  // namespace spbench::tensor_slim
