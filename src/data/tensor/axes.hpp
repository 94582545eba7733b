// The last step of flattening: numbering the rows and the columns.
#pragma once

#include <vector>

#include "data/tensor/matrix.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Whether that side of a matrix with so many entries keeps only the indices that occur.
bool is_compacted(const Axis& axis, Index nnz, Compaction compaction);

/// Takes the coordinates of the non-empty rows, whose offsets `matrix` already has, and adds the
/// empty rows unless the side is to be compacted.
void number_rows(Matrix& matrix, std::vector<IndexArray> coordinates, Compaction compaction);

/// Takes each entry's coordinates in the column modes, and sets the column ids.
void number_columns(Matrix& matrix, std::vector<IndexArray> coordinates, Compaction compaction);

}  // namespace spbench
