#include "data/order/methods.hpp"

#include <numeric>

#include "data/order/cuthill_mckee.hpp"
#include "data/order/suitesparse.hpp"
#include "data/tensor/renumber.hpp"

namespace spbench::order {

Buffer<Index> find_permutation(const Graph& graph, Reorder method) {
  switch (method) {
    case Reorder::amd: return approximate_minimum_degree(graph);
    case Reorder::rcm: return reverse_cuthill_mckee(graph);
    case Reorder::degree: return by_count(lengths_of(graph.offsets));
    default: return in_order(graph.size());
  }
}

Buffer<Index> by_count(std::span<const Index> counts) {
  if (counts.empty()) return {};
  Buffer<Index> next(std::ranges::max(counts) + 1, 0);
  for (const Index count : counts) ++next[count];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  Buffer<Index> permutation(counts.size());
  for (Index i = 0; i < counts.size(); ++i) permutation[next[counts[i]]++] = i;
  return permutation;
}

Buffer<Index> lengths_of(std::span<const Index> offsets) {
  Buffer<Index> lengths(offsets.size() - 1);
  for (Index i = 0; i < lengths.size(); ++i) lengths[i] = offsets[i + 1] - offsets[i];
  return lengths;
}

}  // namespace spbench::order
