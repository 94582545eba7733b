#pragma once

#include "data/tensor/matrix.hpp"

namespace spbench {

/// New numbers for the stored indices of one side.
struct Numbering {
  Index count = 0;
  Buffer<Index> of_stored;  ///< `nowhere` for an index that is left out.
};

/// 0, 1, 2 and so on.
Buffer<Index> in_order(Index count);

/// Gives the number i to the index `order[i]`, of `stored` in all.
Numbering numbering_by(std::span<const Index> order, Index stored);

/// The entries whose row and column both have a new number, as a plain matrix.
Matrix renumber(const Matrix& matrix, const Numbering& rows, const Numbering& columns);

/// Makes the stored rows and columns the tensor's two modes.
void forget_coordinates(Matrix& matrix);

}  // namespace spbench
