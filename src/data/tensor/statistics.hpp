// What `spbench info` says about a matrix. Every figure is exact.
#pragma once

#include <vector>

#include "data/tensor/matrix.hpp"

namespace spbench {

struct RowLengths {
  Index min = 0;
  Index median = 0;  ///< The lower of the two, for an even number of rows.
  Index max = 0;
  double mean = 0;
  /// Bin 0 counts the empty rows, and bin b those with 2^(b-1) to 2^b - 1 entries.
  std::vector<Index> histogram;
};

RowLengths measure_row_lengths(const Matrix& matrix);

/// For each kept mode, how many of its indices no entry has.
std::vector<Index> count_empty_slices(const Matrix& matrix);

/// By their bits, so 0 and -0 differ.
Index count_distinct_values(const Matrix& matrix);

/// The entries in each cell of a grid over the stored matrix, which is no finer than the matrix.
std::vector<std::vector<Index>> spy_grid(const Matrix& matrix, Index height, Index width);

}  // namespace spbench
