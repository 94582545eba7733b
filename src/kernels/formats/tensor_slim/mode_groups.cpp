#include "kernels/formats/tensor_slim/mode_groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernels/formats/packed_tensor.hpp"
#include "kernels/formats/slim/tuning.hpp"
#include "kernels/formats/tensor_slim/projections.hpp"

namespace spbench::tensor_slim {
namespace {

ModeGroup group_at(std::size_t first, std::size_t size, std::size_t order) {
  ModeGroup modes;
  for (std::size_t i = 0; i < size; ++i) modes.push_back((first + i) % order);
  return modes;
}

Projection projection_of(const ModeGroup& modes) {
  Projection projection;
  for (const std::size_t mode : modes) projection.whole |= only_mode(mode);
  return projection;
}

struct Grouping {
  double cost = HUGE_VAL;  ///< In entries walked.
  std::vector<ModeGroup> groups{};
};

/// Some group starts at one of the first few modes, so the circle is cut at each of those.
template <class Cost>
Grouping cheapest_grouping(std::size_t order, std::size_t largest, const Cost& cost_of) {
  Grouping best;
  for (std::size_t cut = 0; cut < largest; ++cut) {
    std::vector<Grouping> up_to(order + 1);
    up_to[0].cost = 0;
    for (std::size_t end = 1; end <= order; ++end) {
      for (std::size_t size = 1; size <= std::min(largest, end); ++size) {
        const ModeGroup modes = group_at(cut + end - size, size, order);
        const double cost = up_to[end - size].cost + cost_of(modes);
        if (cost >= up_to[end].cost) continue;
        up_to[end] = {cost, up_to[end - size].groups};
        if (size > 1) up_to[end].groups.push_back(modes);
      }
    }
    if (up_to[order].cost < best.cost) best = up_to[order];
  }
  return best;
}

}  // namespace

std::vector<ModeGroup> group_modes(const CooTensor& tensor, const Problem& problem,
                                   const Team& team) {
  const slim::Tuning tuning(problem);
  const std::size_t order = tensor.order;
  const std::size_t largest = std::min(largest_group, order - 1);
  const double entries = slim::real(tensor.nnz());
  if (largest < 2 || !tuning.fibre.empty() ||
      !tuning.shared_walks.value_or(entries >= tuning.shared_walk_entries))
    return {};

  std::set<Projection> wanted;
  for (std::size_t size = 2; size <= largest; ++size) {
    for (const std::size_t first : tensor.all_modes())
      wanted.insert(projection_of(group_at(first, size, order)));
  }
  const std::map<Projection, double> tuples = count_distinct(tensor, wanted, 0, team);
  // A group's rows are written once, and read once for each of its modes.
  const auto cost_of = [&](const ModeGroup& modes) {
    if (modes.size() == 1) return entries;
    unsigned bits = 0;
    for (const std::size_t mode : modes) bits += tensor.bits(mode);
    const double rows = tuples.at(projection_of(modes));
    if (bits >= 64) return HUGE_VAL;
    if (tuning.shared_walks) return rows;
    const bool fits = rows * slim::real(problem.row_bytes()) <= tuning.partial_bytes * entries;
    return fits ? entries + tuning.tuple_cost * rows * slim::real(modes.size() + 1) : HUGE_VAL;
  };

  return cheapest_grouping(order, largest, cost_of).groups;
}

}  // namespace spbench::tensor_slim
