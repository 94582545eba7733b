#include "bench/plan/shards.hpp"

#include <algorithm>
#include <numeric>

#include "data/generate/frostt_model.hpp"

namespace spbench {
namespace {

/// The heaviest first, each to the shard that has the least.
std::vector<std::optional<Shard>> deal_whole(const std::vector<double>& weights, Shard shard) {
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return weights[i]; });
  std::vector<double> loads(shard.count);
  std::vector<std::optional<Shard>> parts(weights.size());
  for (const std::size_t input : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += weights[input];
    if (static_cast<std::size_t>(lightest - loads.begin()) + 1 == shard.index)
      parts[input] = Shard{};
  }
  return parts;
}

/// Each spare shard goes to the input whose shards have the most.
std::vector<std::optional<Shard>> deal_split(const std::vector<double>& weights, Shard shard) {
  std::vector<std::size_t> counts(weights.size(), 1);
  std::vector<double> loads = weights;
  for (std::size_t dealt = weights.size(); dealt < shard.count; ++dealt) {
    const auto input = static_cast<std::size_t>(std::ranges::max_element(loads) - loads.begin());
    loads[input] = weights[input] / static_cast<double>(++counts[input]);
  }
  std::vector<std::optional<Shard>> parts(weights.size());
  std::size_t input = 0;
  std::size_t index = shard.index;
  while (index > counts[input]) index -= counts[input++];
  parts[input] = Shard{index, counts[input]};
  return parts;
}

}  // namespace

double presumed_entries(const std::string& label) {
  constexpr double middling = 1e7;
  const auto found = std::ranges::find(catalogue(), label, &CatalogueEntry::name);
  return found == catalogue().end() ? middling : static_cast<double>(modelled_count(*found));
}

std::vector<std::optional<Shard>> deal_inputs(const std::vector<double>& weights, Shard shard) {
  return shard.count <= weights.size() ? deal_whole(weights, shard) : deal_split(weights, shard);
}

}  // namespace spbench
