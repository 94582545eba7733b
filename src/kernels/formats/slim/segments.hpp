#pragma once

#include "base/system/team.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench::slim {

/// A matrix whose rows are sums of segments. A segment may be a piece of one row, or stand for
/// several equal rows. Segments are numbered in 32 bits.
struct Segments {
  Matrix matrix;          ///< Its rows are the segments.
  Buffer<Index> borders;  ///< The segments at which a window must end, ascending.
  /// For each row of the whole matrix, its segments, as CSR without values.
  Buffer<Index> offsets;
  Buffer<Index> ids;
};

/// The segments are a second copy of the matrix, and the case must still fit beside them.
bool has_room_for_segments(const Matrix& matrix);

/// The matrix whose rows are these ranges of the entries of `whole`.
Matrix matrix_of_segments(const Matrix& whole, const Buffer<Range>& segments, const Team& team);

}  // namespace spbench::slim
