// The orderings. Entry i of a permutation is the old index that comes i-th.
#pragma once

#include "data/order/graph.hpp"
#include "spbench/options.hpp"

namespace spbench::order {

Buffer<Index> find_permutation(const Graph& graph, Reorder method);

/// The smallest counts first, and equal ones in their old order.
Buffer<Index> by_count(std::span<const Index> counts);

/// The differences between neighbouring offsets.
Buffer<Index> lengths_of(std::span<const Index> offsets);

}  // namespace spbench::order
