#pragma once

#include <optional>

#include "data/tensor/matrix.hpp"

namespace spbench::gcn {

/// What a layer runs on: a sample of a square matrix's vertices, and the entries between them.
struct Subgraph {
  /// Takes `size` vertices, or all. Which ones depends on the seed and their logical indices alone.
  Subgraph(const Matrix& matrix, std::optional<Index> size, std::uint64_t seed);

  Axis all_vertices;
  Buffer<Index> sample;  ///< Ascending positions among those.
  Axis sampled_vertices;
  /// Each value is divided by the number of entries that its row has here.
  Matrix adjacency;
};

}  // namespace spbench::gcn
