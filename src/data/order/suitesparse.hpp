// What SuiteSparse does for the orderings. Both functions may run on several threads at once, and
// throw ResourceError.
#pragma once

#include "data/order/graph.hpp"

namespace spbench::order {

/// AMD, with its default settings. Entry i is the vertex that comes i-th.
Buffer<Index> approximate_minimum_degree(const Graph& graph);

/// The entries of the Cholesky factor, with its diagonal, when vertex v is at `positions[v]`.
Index cholesky_fill(const Graph& graph, std::span<const Index> positions);

}  // namespace spbench::order
