#pragma once

#include <span>
#include <vector>

#include "data/tensor/entries.hpp"
#include "data/tensor/packed_array.hpp"

namespace spbench {

/// A batch of entries at rest. Neighbours that agree on the leading modes form a run, whose
/// coordinates are stored once, so a sorted block is already a piece of CSR.
struct EntryBlock {
  std::vector<PackedInts> leading;   ///< For each leading mode, a coordinate a run.
  PackedInts run_ends;               ///< For each run, the position past its last entry.
  std::vector<PackedInts> trailing;  ///< For each other mode, a coordinate an entry.
  PackedValues values;
  PackedValues extras;    ///< As in Numbers, so it may be empty.
  bool ascending = true;  ///< Sorted, and without duplicates.

  EntryBlock() = default;
  /// Uses `entries` as scratch space.
  EntryBlock(Entries& entries, std::size_t leading_modes);

  Index size() const { return values.size(); }
  std::size_t order() const { return leading.size() + trailing.size(); }

  const PackedInts& stored(std::size_t mode) const {
    return mode < leading.size() ? leading[mode] : trailing[mode - leading.size()];
  }

  void read_numbers(Numbers& numbers) const;

  /// Fills `entries` with the numbers and the given modes, in that order.
  void unpack(std::span<const std::size_t> modes, Entries& entries) const;

  std::vector<Index> first_coordinates() const;
  std::vector<Index> last_coordinates() const;
};

}  // namespace spbench
