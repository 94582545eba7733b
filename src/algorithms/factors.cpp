#include "algorithms/factors.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace spbench {

Index Factors::product_bytes(const CooTensor& tensor, const Problem& problem) {
  Index most = 0;
  for (const std::size_t mode : tensor.all_modes())
    most = std::max(most, tensor.size(mode) * problem.product_row_bytes(mode));
  return most;
}

Factors::Factors(DimensionTree& own_tree, FactorExchange& own_exchange)
    : tree(own_tree),
      exchange(own_exchange),
      tensor(*tree.input.tensor),
      problem(tree.problem),
      product(product_bytes(tensor, problem)) {
  for (const std::size_t mode : tensor.all_modes())
    local_.emplace_back(tensor.size(mode) * problem.factor_row_bytes(mode));
  for (Bytes& factor : local_) operands_.push_back(factor.as());
}

std::vector<const Bytes*> Factors::local() const {
  std::vector<const Bytes*> all;
  for (const Bytes& factor : local_) all.push_back(&factor);
  return all;
}

std::span<const std::byte> Factors::multiply(std::size_t mode) {
  ++products_taken;
  tree({operands_, product.as(), mode});
  exchange.collect_product(mode, product);
  return owned_product(mode);
}

EntryView Factors::entries(std::size_t mode, std::vector<Index> columns,
                           std::vector<double> divisors) {
  const Index k = columns.size();
  const auto read = [k, columns = std::move(columns), divisors = std::move(divisors),
                     factor = owned(mode).span(),
                     dtype = problem.dtype](Range range, Numbers& numbers) {
    const Range rows{range.begin / k, divide_up(range.end, k)};
    Numbers stored;
    load_elements(dtype, factor.data() + rows.begin * k * element_bytes(dtype), rows.size() * k,
                  stored);
    numbers.resize(range.size());
    for (Index i = range.begin; i < range.end; ++i) {
      const Index c = columns[i % k];
      numbers.values[i - range.begin] =
          divisors[c] > 0 ? stored.values[(i / k - rows.begin) * k + c] / divisors[c] : 0;
    }
  };
  return dense_entries(exchange.owned_rows(mode), k, read);
}

CaseResult sorted_model(Factors& factors, const std::vector<double>& weights,
                        const std::vector<std::vector<double>>& divisors) {
  std::vector<Index> columns(weights.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, std::greater(), [&](Index c) { return weights[c]; });
  CaseResult model;
  for (const Index c : columns) model.weights.push_back(weights[c]);
  for (const std::size_t mode : factors.tensor.all_modes())
    model.parts.push_back(factors.entries(mode, columns, divisors[mode]));
  return model;
}

}  // namespace spbench
