// Estimates how many distinct index tuples a tensor has in some of its modes. That is the number of
// fibres that a layout would have, and it takes no sorting.
#pragma once

#include <compare>
#include <map>
#include <set>

#include "kernels/formats/packed_tensor.hpp"

namespace spbench::tensor_slim {

/// What is kept of an entry's indices.
struct Projection {
  ModeSet whole = 0;
  ModeSet tiles = 0;  ///< Of these modes, only the number of the tile.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the comparison with 0.
  auto operator<=>(const Projection&) const = default;
};

/// A tile has 2^`tile_bits` indices. The estimates take one pass over the entries. They are the
/// same on any number of threads, and usually err by less than 1% of the number of entries.
std::map<Projection, double> count_distinct(const CooTensor& tensor,
                                            const std::set<Projection>& projections,
                                            unsigned tile_bits, const Team& team);

/// Roughly what share of the entries would be in fibres that repeat an earlier one. It looks at a
/// few stretches of the tensor, so it gives 0 unless those hold whole fibres.
double share_in_twins(const CooTensor& tensor, ModeSet fibre_modes, Index shortest_twin);

}  // namespace spbench::tensor_slim
