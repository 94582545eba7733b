#include "algorithms/factors.hpp"

namespace spbench {

Factors::Factors(DimensionTree& own_tree, FactorExchange& own_exchange)
    : tree(own_tree),
      exchange(own_exchange),
      tensor(*tree.input.tensor),
      problem(tree.problem),
      product(tensor.size(tensor.modes_shortest_first().back()) * problem.row_bytes()) {
  for (const Axis& rows : tensor.modes) local_.emplace_back(rows.count * problem.row_bytes());
  for (Bytes& factor : local_) operands_.push_back(factor.as());
}

std::vector<const Bytes*> Factors::local() const {
  std::vector<const Bytes*> all;
  for (const Bytes& factor : local_) all.push_back(&factor);
  return all;
}

std::span<const std::byte> Factors::mttkrp(std::size_t mode) {
  tree({operands_, product.as(), mode});
  exchange.collect_product(mode, product);
  return owned_product(mode);
}

}  // namespace spbench
