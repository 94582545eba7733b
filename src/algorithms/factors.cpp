#include "algorithms/factors.hpp"

namespace spbench {

Factors::Factors(Kernel& own_kernel, FactorExchange& own_exchange)
    : kernel(own_kernel),
      exchange(own_exchange),
      tensor(*kernel.input.tensor),
      problem(kernel.problem()),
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
  kernel({operands_, product.as(), mode});
  exchange.collect_product(mode, product);
  return owned_product(mode);
}

}  // namespace spbench
