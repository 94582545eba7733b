// Chooses and lays out the tiers of one window. layout.kernel.hpp says what they are.
#pragma once

#include <span>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "kernels/formats/slim/layout.kernel.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench::slim {

/// Reuse an object from window to window. `offsets` are those of the window's rows, and one more.
class RowTiers {
 public:
  /// `vectors_a_slice` is 0 where the CPU cannot expand a vector, and then there are no tiers.
  RowTiers(Index slice_rows, Index vectors_a_slice, const Tuning& tuning)
      : slice_rows_(slice_rows), vectors_a_slice_(vectors_a_slice), tuning_(tuning) {}

  /// Takes as many tiers as are cheaper than groups.
  void assign(std::span<const Index> offsets);
  void clear();

  /// In the order in which they are stored and multiplied, the deepest first.
  std::span<const kernel::SlimTier> list() const { return tiers_; }
  /// The tiers hold this many of each row's first entries, and so all of a row that has no more.
  Index depth() const { return depth_; }
  /// One for each slice of each tier.
  Index mask_count() const;

  /// Sets the target of each entry in the tiers, and returns the masks.
  Buffer<Index> place_entries(std::span<const Index> offsets, std::span<Index> targets) const;

 private:
  /// What a tier saves over a group, in the time of scattering one row's sum.
  double saving(kernel::SlimTier tier, Index ending_rows) const;

  Index slice_rows_;
  Index vectors_a_slice_;
  const Tuning& tuning_;
  std::vector<kernel::SlimTier> tiers_;
  Index depth_ = 0;
};

}  // namespace spbench::slim
