// Orderings of a whole Matrix, for `run --reorder`.
#pragma once

#include "data/order/graph.hpp"
#include "data/tensor/vertices.hpp"

namespace spbench::order {

Edges edges_of(const Matrix& matrix, const Vertices& vertices);

/// Why the method cannot order this matrix, if so.
std::optional<std::string> obstacle_to(Reorder method, const Matrix& matrix);

/// A square matrix takes one permutation of its vertices on both sides, and any other has its rows
/// ordered by length and its columns by popularity.
class Reordering {
 public:
  /// The matrix must outlive the object.
  Reordering(const Matrix& matrix, Reorder method);

  /// The same tensor: each stored index keeps its coordinates.
  Matrix apply() const;

 private:
  const Matrix& matrix_;
  std::optional<Vertices> vertices_;
  Buffer<Index> rows_;
  Buffer<Index> columns_;  ///< Empty if there are vertices.
};

}  // namespace spbench::order
