#pragma once

#include <functional>
#include <vector>

#include "data/tensor/entry_block.hpp"

namespace spbench {

/// The entries of a file, in its order and with its duplicates.
struct RawTensor {
  std::vector<Index> sizes;
  std::vector<EntryBlock> blocks;  ///< None is empty, and every mode but the last is leading.
  bool is_complex = false;

  std::size_t order() const { return sizes.size(); }

  Index entry_count() const {
    Index count = 0;
    for (const EntryBlock& block : blocks) count += block.size();
    return count;
  }
};

/// Packs `entries` as a RawTensor keeps them, using them as scratch space.
inline EntryBlock tensor_block(Entries& entries) { return {entries, entries.order() - 1}; }

/// The entries that `read` gives for the ranges up to `count`. It is called from several threads,
/// and may leave entries out.
RawTensor gather_tensor(std::vector<Index> sizes, bool is_complex, Index count,
                        const std::function<void(Range, Entries&)>& read);

}  // namespace spbench
