// A square matrix as a graph. Its rows and columns were compacted apart, and here share numbers.
#pragma once

#include <optional>
#include <string>

#include "data/tensor/renumber.hpp"

namespace spbench {

/// Why the logical matrix cannot be taken for a graph, as "the matrix is 3 x 4 ...", if so.
std::optional<std::string> why_not_square(const Matrix& matrix);

/// The indices of a square matrix that are stored on either side.
struct Vertices {
  explicit Vertices(const Matrix& matrix);

  Buffer<Index> logical;  ///< Of each vertex. Ascending, unless the matrix is reordered.
  Buffer<Index> of_row;
  Buffer<Index> of_column;

  Index count() const { return logical.size(); }

  /// The plain matrix whose i-th row and column are the vertex `chosen[i]`.
  Matrix subgraph(const Matrix& matrix, std::span<const Index> chosen) const;

  /// The coordinates that those vertices have on one `side` of the matrix.
  Axis axis_of(std::span<const Index> chosen, const Axis& side) const;
};

}  // namespace spbench
