// The work of `spbench order`.
#pragma once

#include <vector>

#include "base/system/parallel.hpp"
#include "data/order/graph.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench::order {

struct OrderOptions {
  std::vector<Reorder> methods{};  ///< Empty takes AMD.
  Triangle triangle = Triangle::both;
  bool is_batch = false;  ///< The first of three modes numbers the matrices.
  Compaction compaction = Compaction::automatic;
  int threads = worker_count();
};

struct Ordering {
  Index matrix = 0;  ///< Its place in the batch.
  Reorder method = Reorder::none;
  Index size = 0;
  /// Entry i is the logical index that comes i-th. If compacted, it lacks the empty ones.
  Buffer<Index> permutation{};
  Index bandwidth_before = 0;
  Index bandwidth_after = 0;
  Index fill_before = 0;
  Index fill_after = 0;
  double order_ms = 0;  ///< Making the pattern symmetric, and ordering it.
};

/// For each matrix, an ordering by each method. A batch must have its last mode as the column.
/// Throws InputError unless the matrices are square.
std::vector<Ordering> find_orderings(const Matrix& matrix, const OrderOptions& options);

}  // namespace spbench::order
