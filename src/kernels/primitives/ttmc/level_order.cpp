#include "kernels/primitives/ttmc/level_order.hpp"

#include <bit>
#include <cmath>
#include <set>

#include "base/index.hpp"
#include "kernels/formats/tensor_slim/projections.hpp"

namespace spbench {
namespace {

/// More modes have too many subsets to count the nodes of each.
constexpr std::size_t most_ordered_modes = 7;

struct LevelChoice {
  double cycles = HUGE_VAL;
  TreeLevels levels{};
};

}  // namespace

double node_cycles(const CooTensor& tensor, ModeSet above, std::size_t mode, const Problem& problem,
                   const slim::Tuning& tuning) {
  double sum_bytes = slim::real(problem.element_bytes());
  for (const std::size_t below : tensor.all_modes())
    sum_bytes *= has_mode(above, below) ? 1 : slim::real(problem.core[below]);
  const Index factor_bytes = tensor.size(mode) * problem.factor_row_bytes(mode);
  const double misses = (factor_bytes > problem.cache(1) ? tuning.l2_cycles : 0) +
                        (factor_bytes > problem.cache(2) ? tuning.l3_cycles : 0);
  const bool is_leaf = static_cast<std::size_t>(std::popcount(above)) + 1 == tensor.order;
  // About half of the reads go to rows that are popular enough to stay in a cache.
  return (is_leaf ? tuning.entry_cycles : tuning.node_cycles) +
         (sum_bytes * tuning.l1_cycles + slim::real(problem.factor_row_bytes(mode)) * misses / 2) /
             cache_line_bytes;
}

// A level's nodes depend only on the set of the modes down to it, so the best order of each set
// follows from those of its subsets.
std::vector<TreeLevels> choose_levels(const CooTensor& tensor, std::span<const std::size_t> roots,
                                      const Problem& problem, const slim::Tuning& tuning,
                                      const Team& team) {
  std::vector<TreeLevels> trees;
  for (const std::size_t root : roots) trees.push_back(shortest_first_below(root, tensor));
  if (tensor.order > most_ordered_modes) return trees;

  const ModeSet all = only_mode(tensor.order) - 1;
  std::set<tensor_slim::Projection> wanted;
  for (ModeSet modes = 1; modes < all; ++modes) {
    if (std::popcount(modes) > 1) wanted.insert({modes});
  }
  auto nodes = tensor_slim::count_distinct(tensor, wanted, 0, team);
  nodes[{all}] = slim::real(tensor.nnz());
  for (TreeLevels& tree : trees) {
    std::vector<LevelChoice> best(all + 1);
    best[only_mode(tree.front())] = {0, {tree.front()}};
    for (ModeSet above = 1; above < all; ++above) {
      for (const std::size_t mode : tensor.all_modes()) {
        if (has_mode(above, mode)) continue;
        const ModeSet modes = above | only_mode(mode);
        const double cycles = best[above].cycles +
                              nodes.at({modes}) * node_cycles(tensor, above, mode, problem, tuning);
        if (cycles >= best[modes].cycles) continue;
        best[modes] = {cycles, best[above].levels};
        best[modes].levels.push_back(mode);
      }
    }
    tree = best[all].levels;
  }
  return trees;
}

}  // namespace spbench
