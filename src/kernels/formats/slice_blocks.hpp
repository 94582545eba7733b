#pragma once

#include <map>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "kernels/shared/mttkrp_abi.hpp"

namespace spbench {

/// Finds where one task must set a row of the result aside. kernels/shared/long_slices.hpp says
/// why.
class SliceBlocks {
 public:
  /// A sum of this many f32 terms is still good to four digits, even if they all round one way.
  static constexpr std::uint16_t terms_a_block = 4096;

  /// `rows` are those that the task adds to.
  explicit SliceBlocks(Range rows) : first_row_(rows.begin), terms_(rows.size(), 0) {}

  /// Counts a term that the task has added to the row once it has reached `position`.
  void add(Index row, Index position) {
    if (++terms_[row - first_row_] == terms_a_block) end_block(row, position);
  }

  /// Sets the row aside now, since a sum on the way to it has grown long.
  void end_block(Index row, Index position);

  /// After the last term. The result points into the object.
  kernel::LongSlices finish(Index k);

 private:
  Index first_row_;
  Buffer<std::uint16_t> terms_;     ///< In each row's current block.
  std::map<Index, Index> numbers_;  ///< Of the long slices, by their rows.
  std::vector<kernel::SliceBlock> blocks_;
  std::vector<kernel::Size> rows_;
  Buffer<double> sums_;
};

}  // namespace spbench
