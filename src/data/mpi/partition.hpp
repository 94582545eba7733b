#pragma once

#include "base/system/processes.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench::mpi {

/// The rows of a dense matrix that several processes use. Each row that any process uses has one
/// owner, and the processes own ascending ranges.
struct SharedAxis {
  /// `used` has the indices that this process uses, ascending. Every process must call it.
  SharedAxis(const Axis& used, const Processes& processes);

  Axis owned;
  /// For each process, the positions among those that it uses.
  std::vector<Buffer<Index>> lent;
  /// For each process, how many of the used indices it owns. They come in that order.
  std::vector<Index> borrowed;
};

/// How one process's matrix lies in the whole.
struct Partition {
  /// `matrix` is from `flatten_own_rows`.
  Partition(const Matrix& matrix, Compaction compaction, const Processes& processes);

  Index own_entries = 0;

  // As one process would count them.
  Index total_entries = 0;
  Index total_rows = 0;
  Index total_columns = 0;
  double imbalance = 1;  ///< The most entries on a process, over the mean.

  SharedAxis columns;  ///< The rows of the operand.
};

}  // namespace spbench::mpi
