#pragma once

#include "system/ranks.hpp"
#include "tensor/matrix.hpp"

namespace spbench::mpi {

/// How one rank's matrix lies in the whole. The operand's rows are dealt to the ranks too, in
/// ranges, and each rank needs those for its own columns.
struct Partition {
  /// `matrix` is from `flatten_own_rows`.
  Partition(const Matrix& matrix, Compaction compaction, const Ranks& ranks);

  Index own_entries = 0;

  // As one process would count them.
  Index total_entries = 0;
  Index total_rows = 0;
  Index total_columns = 0;
  double imbalance = 1;  ///< The most entries on a rank, over the mean.

  Axis owned_columns;
  /// For each rank, the positions among those that it needs.
  std::vector<Buffer<Index>> lent;
  /// For each rank, how many of the matrix's columns it owns. They come in that order.
  std::vector<Index> borrowed;
};

}  // namespace spbench::mpi
