// Sorts a tensor's entries by any arrangement of the bits of their indices.
#pragma once

#include <span>
#include <vector>

#include "data/tensor/coo_tensor.hpp"

namespace spbench {

/// Some neighbouring bits of one mode's index.
struct KeyField {
  std::size_t mode;
  unsigned lowest_bit;
  unsigned bits;

  bool operator==(const KeyField&) const = default;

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

/// Leaves out the last fields, as far as the entries are in their order already. A stable sort by
/// the rest gives the same result. A mode's high bits must come before its low ones.
EntryKey without_sorted_end(EntryKey key, const CooEntries& entries, const Team& team);

/// Sorts by one key after another in the same memory, since touching fresh pages can take longer
/// than the sort. Entries with equal keys keep the source's order.
class EntrySorter {
 public:
  /// Both must outlive the object.
  EntrySorter(const CooEntries& source, const Team& team);

  /// The source or a sorted copy, which lasts until the next call.
  const CooEntries& sorted_by(EntryKey key);

 private:
  Index position(Index i) const { return words_[i] & ((Index{1} << position_bits_) - 1); }
  template <class Body>
  void for_each_position(Body body) const;
  void write_keys(const EntryKey& fields);

  void sort_by_keys(unsigned bits);
  void sort_by_digit(Index shift, Index digits);

  const CooEntries& source_;
  const Team& team_;
  unsigned position_bits_;
  Buffer<Index> words_;  ///< Each has some of an entry's key above its position.
  Buffer<Index> spare_;
  CooEntries sorted_;
};

}  // namespace spbench
