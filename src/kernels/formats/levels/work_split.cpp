#include "kernels/formats/levels/work_split.hpp"

namespace spbench::levels {
namespace {

/// The first position on level `to` that lies under or after `position` on level `from`.
Index descend(const Tree& tree, std::size_t from, std::size_t to, Index position) {
  for (std::size_t level = from; level < to; ++level) position = tree[level].first_child(position);
  return position;
}

/// The positions on `level` that have a descendant among `below`, on level `depth`.
kernel::Span ancestors(const Tree& tree, std::size_t level, std::size_t depth, Range below) {
  const auto first_past = [&](Index position) {
    return first_where({0, tree[level - 1].count()},
                       [&](Index i) { return descend(tree, level, depth, i + 1) > position; });
  };
  if (below.size() == 0) return {0, 0};
  return {first_past(below.begin), first_past(below.end - 1) + 1};
}

}  // namespace

WorkSplit split_work(const Tree& tree, std::size_t row_levels, Index parts) {
  WorkSplit split;
  std::vector<Index> starts(parts + 1, 1);
  starts.front() = 0;
  // Every position on a deeper level costs one step of a loop.
  const auto cost_before = [&](Index position) {
    Index cost = position;
    for (std::size_t level = split.levels; level < tree.size(); ++level) {
      position = tree[level].first_child(position);
      cost += position;
    }
    return cost;
  };
  const auto is_balanced = [&] {
    const Index fair = cost_before(starts.back()) / parts;
    return std::ranges::adjacent_find(starts, [&](Index begin, Index end) {
             return cost_before(end) - cost_before(begin) > fair + fair / 20;
           }) == starts.end();
  };
  while (split.levels < row_levels && (split.levels == 0 || !is_balanced())) {
    starts = cut_by_cost(tree[split.levels++].count(), parts, cost_before);
  }

  for (const Index start : starts) {
    split.cuts.push_back({descend(tree, split.levels, row_levels, start), start});
  }
  for (Index part = 0; part < parts; ++part) {
    for (std::size_t level = 1; level <= split.levels; ++level) {
      split.shares.push_back(
          ancestors(tree, level, split.levels, {starts[part], starts[part + 1]}));
    }
  }
  return split;
}

}  // namespace spbench::levels
