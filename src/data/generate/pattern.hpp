#pragma once

#include <functional>
#include <span>
#include <vector>

#include "data/tensor/entries.hpp"

namespace spbench::generate {

/// The coordinates of a synthetic tensor's entries. Any range of them can be worked out by itself,
/// so they are written in parallel, in no memory, and alike on any number of threads.
struct Pattern {
  std::vector<Index> sizes;
  Index count = 0;
  /// Fills in the coordinates of the entries in `range`, from position `first` of the batch on.
  std::function<void(Range range, Entries& batch, Index first)> read;
};

/// Stops at 2^63, which no count reaches.
Index saturating_product(std::span<const Index> factors);

/// Every position. Throws InputError if they are too many to count.
Pattern full_pattern(const std::vector<Index>& sizes);

/// A square matrix of blocks, with those on the diagonals 0, +-1 and +-3 full.
Pattern banded_pattern(Index size, Index block_side);

/// The tensor that describes the product of an m x k and a k x n matrix. As in FROSTT, the factors
/// are numbered by rows and the product by columns.
Pattern matmul_pattern(Index m, Index k, Index n);

/// The same entries in a random order.
Pattern shuffled(Pattern pattern, Index seed);

}  // namespace spbench::generate
