#pragma once

#include <span>

#include "base/index.hpp"
#include "base/system/memory.hpp"

namespace spbench::order {

/// Which of a matrix's entries make edges.
enum class Triangle { both, lower };

/// A matrix's entries as pairs of vertices, sorted by row and then by column.
struct Edges {
  Buffer<Index> rows;
  Buffer<Index> columns;
};

/// A symmetric pattern without its diagonal. Every ordering counts the diagonal as full, so it
/// does not matter how much of it a file has.
struct Graph {
  Graph(Index vertices, const Edges& edges, Triangle triangle);

  Buffer<Index> offsets;   ///< One more than there are vertices.
  Buffer<Index> adjacent;  ///< Ascending for each vertex.

  Index size() const { return offsets.size() - 1; }
  Index degree(Index vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
  std::span<const Index> neighbours(Index vertex) const {
    return std::span(adjacent).subspan(offsets[vertex], degree(vertex));
  }
};

/// The farthest that an entry lies from the diagonal when vertex v is at `positions[v]`.
Index bandwidth(const Graph& graph, std::span<const Index> positions);

}  // namespace spbench::order
