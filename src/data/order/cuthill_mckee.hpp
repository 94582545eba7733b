#pragma once

#include "data/order/graph.hpp"

namespace spbench::order {

/// Entry i is the vertex that comes i-th.
Buffer<Index> reverse_cuthill_mckee(const Graph& graph);

}  // namespace spbench::order
