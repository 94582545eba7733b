#pragma once

#include "data/generate/pattern.hpp"

namespace spbench::generate {

/// A random pattern, described as a tree with a level for each mode.
struct TreeShape {
  std::vector<Index> sizes;
  Index count = 0;
  /// For each mode, the mean number of entries under one of its nodes, so 1 for the last. If empty,
  /// every position is as likely as any other.
  std::vector<double> entries_a_node{};
  /// Some indices are far more popular than others, and some nodes far larger.
  bool is_skewed = false;
  /// Every slice of the first mode has the same pattern.
  bool repeats_slices = false;
};

/// Exactly `count` distinct entries, sorted. The last lies in the far corner, so that a file shows
/// its shape without a header. Throws InputError if there are not that many positions.
Pattern random_tree(TreeShape shape, Index seed);

/// The same with `rows` rows whose lengths follow a power law: the share that is longer than n
/// falls as n to the power of -`tail`. A row is the entries that differ only in the last mode.
Pattern random_tree_with_long_rows(const TreeShape& shape, Index rows, double tail, Index seed);

}  // namespace spbench::generate
