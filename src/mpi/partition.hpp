#pragma once

#include "system/ranks.hpp"
#include "tensor/matrix.hpp"

namespace spbench::mpi {

/// The rows of a dense matrix that several ranks use. Each row that any rank uses has one owner,
/// and the ranks own ascending ranges.
struct SharedAxis {
  /// `used` has the indices that this rank uses, ascending. Every rank must call it.
  SharedAxis(const Axis& used, const Ranks& ranks);

  Axis owned;
  /// For each rank, the positions among those that it uses.
  std::vector<Buffer<Index>> lent;
  /// For each rank, how many of the used indices it owns. They come in that order.
  std::vector<Index> borrowed;
};

/// How one rank's matrix lies in the whole.
struct Partition {
  /// `matrix` is from `flatten_own_rows`.
  Partition(const Matrix& matrix, Compaction compaction, const Ranks& ranks);

  Index own_entries = 0;

  // As one process would count them.
  Index total_entries = 0;
  Index total_rows = 0;
  Index total_columns = 0;
  double imbalance = 1;  ///< The most entries on a rank, over the mean.

  SharedAxis columns;  ///< The rows of the operand.
};

}  // namespace spbench::mpi
