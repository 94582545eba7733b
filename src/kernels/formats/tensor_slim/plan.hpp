// Chooses the layout of slim's copy for each output mode, from the tensor's statistics and the
// sizes of the caches.
#pragma once

#include <span>
#include <vector>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench::tensor_slim {

struct CopyPlan {
  std::size_t output = 0;
  ModeSet fibre_modes = 0;  ///< Those in which a fibre's entries agree.
  /// The entries are sorted by their tiles in these modes first, so that a tile of each factor
  /// stays in the cache. A tile of the output mode is called a band.
  ModeSet tiled_modes = 0;
  ModeSet prefetched_modes = 0;
  unsigned tile_bits = 0;  ///< A tile has 2^tile_bits rows, and a band 2^band_bits.
  unsigned band_bits = 0;

  // The estimated cycles, by which the work is split.
  double cost_an_entry = 1;
  double cost_a_fibre = 1;

  unsigned bits_in_tile(std::size_t mode) const { return mode == output ? band_bits : tile_bits; }
};

/// A kernel that `takes_strips` of the columns, one after another, needs only those in the caches.
std::vector<CopyPlan> plan_copies(const CooTensor& tensor, std::span<const std::size_t> outputs,
                                  const Problem& problem, const slim::Tuning& tuning,
                                  bool takes_strips, const Team& team);

/// The order of a copy's entries. A fibre is a run of entries with equal keys.
EntryKey key_of(const CopyPlan& plan, const CooTensor& tensor);

}  // namespace spbench::tensor_slim
