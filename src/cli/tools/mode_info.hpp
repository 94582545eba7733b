// What `spbench info` reports of a tensor that keeps its modes, as MTTKRP does.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "data/tensor/matrix.hpp"
#include "spbench/options.hpp"

namespace spbench {

struct StoredSize {
  std::string_view name;
  std::optional<Index> bytes;  ///< Empty if it is too large even to measure.
};

/// A slice is the entries that have one index in a mode. A fibre along a mode is the entries that
/// differ in that mode alone. Empty ones do not count.
struct ModeStatistics {
  int mode = 0;  ///< From 1, as numbered in the file.
  Index slices = 0;
  Index largest_slice = 0;
  Index fibres = 0;
  Index longest_fibre = 0;
};

struct ModeInfo {
  std::vector<ModeStatistics> modes;  ///< Empty if the memory does not suffice.
  std::vector<StoredSize> variant_sizes;
};

/// It sorts the tensor for each mode and packs every format, for all output modes at `rank`.
ModeInfo gather_mode_info(const Matrix& matrix, const FlattenOptions& flattening, Dtype dtype,
                          Index rank);

}  // namespace spbench
