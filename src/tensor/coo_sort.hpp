// Sorts a tensor's entries by any arrangement of the bits of their indices.
#pragma once

#include <span>
#include <vector>

#include "tensor/coo_tensor.hpp"

namespace spbench {

/// Some neighbouring bits of one mode's index.
struct KeyField {
  std::size_t mode;
  unsigned lowest_bit;
  unsigned bits;

  Index of(const CooEntries::Id* ids) const {
    return Index{ids[mode]} >> lowest_bit & ((Index{1} << bits) - 1);
  }
};

/// The most significant field comes first.
using EntryKey = std::vector<KeyField>;

/// The whole index of each of these modes in turn.
EntryKey lexicographic_key(const CooTensor& tensor, std::span<const std::size_t> modes);

/// One bit of each mode in turn, from the highest down to `lowest_bit`. This is the Z-order curve.
/// Among bits of the same weight, the longer mode's is the more significant.
EntryKey interleaved_key(const CooTensor& tensor, unsigned lowest_bit);

/// A sorted copy. Entries with equal keys keep their order.
CooEntries sorted_by(const CooEntries& entries, const EntryKey& key, const Team& team);

}  // namespace spbench
