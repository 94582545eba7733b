#include "data/order/graph.hpp"

#include <iterator>
#include <numeric>

namespace spbench::order {

Graph::Graph(Index vertices, const Edges& edges, Triangle triangle) : offsets(vertices + 1, 0) {
  const Index count = edges.rows.size();
  const auto is_edge = [&](Index i) {
    return triangle == Triangle::lower ? edges.columns[i] < edges.rows[i]
                                       : edges.columns[i] != edges.rows[i];
  };
  // A counting sort by column, after which each column's cursor is at its end.
  Buffer<Index> next(vertices + 1, 0);
  for (Index i = 0; i < count; ++i) next[edges.columns[i]] += is_edge(i) ? 1U : 0U;
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  Buffer<Index> sources(next.back());
  constexpr Index ahead = 16;
  for (Index i = 0; i < count; ++i) {
    // The columns of a large graph scatter these writes over all of memory.
    if (i + 2 * ahead < count) {
      __builtin_prefetch(&next[edges.columns[i + 2 * ahead]], 1);
      __builtin_prefetch(sources.data() + next[edges.columns[i + ahead]], 1);
    }
    if (is_edge(i)) sources[next[edges.columns[i]]++] = edges.rows[i];
  }

  adjacent.reserve(2 * sources.size());
  Buffer<Index> targets;
  for (Index vertex = 0, i = 0; vertex < vertices; ++vertex) {
    for (targets.clear(); i < count && edges.rows[i] == vertex; ++i) {
      if (is_edge(i)) targets.push_back(edges.columns[i]);
    }
    const Index first = vertex == 0 ? 0 : next[vertex - 1];
    std::ranges::set_union(targets, std::span(sources).subspan(first, next[vertex] - first),
                           std::back_inserter(adjacent));
    offsets[vertex + 1] = adjacent.size();
  }
}

Index bandwidth(const Graph& graph, std::span<const Index> positions) {
  Index widest = 0;
  for (Index vertex = 0; vertex < graph.size(); ++vertex) {
    for (const Index other : graph.neighbours(vertex))
      widest = std::max(widest, positions[other] - std::min(positions[other], positions[vertex]));
  }
  return widest;
}

}  // namespace spbench::order
