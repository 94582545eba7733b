#include "kernels/formats/csf/csf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"

namespace spbench {
namespace {

/// The modes of a tree's levels, from the root down.
using Levels = std::vector<std::size_t>;

/// The first level at which an entry's path leaves that of the entry before it.
std::size_t branching_level(const CooEntries& sorted, const Levels& levels, Index entry) {
  std::size_t level = 0;
  while (entry > 0 && level + 1 < levels.size() &&
         sorted.id(entry, levels[level]) == sorted.id(entry - 1, levels[level]))
    ++level;
  return level;
}

/// Each node of the output mode's level adds a term to its row. Below that level, each node has a
/// sum of its own, with a term for each child.
void list_terms(const CooEntries& sorted, const Levels& levels, std::size_t output_level,
                Range entries, SliceBlocks& blocks) {
  std::vector<Index> siblings(levels.size());
  bool restarts = true;
  for (Index entry = entries.begin; entry < entries.end; ++entry) {
    const std::size_t level =
        std::exchange(restarts, false) ? 0 : branching_level(sorted, levels, entry);
    const Index row = sorted.id(entry, levels[output_level]);
    std::fill(siblings.begin() + static_cast<std::ptrdiff_t>(level) + 1, siblings.end(), 1);
    if (level <= output_level) {
      blocks.add(row, entry + 1);
    } else if (++siblings[level] == SliceBlocks::terms_a_block) {
      blocks.end_block(row, entry + 1);
      restarts = true;
    }
  }
}

/// A tree's arrays are the starts and the indices of each inner level, then the leaves' indices
/// and the values.
template <bool HasTreeForEachMode>
class PackedCsf : public PackedTensor {
 public:
  PackedCsf(const SparseInput& input, const Problem& problem, const Team& team)
      : PackedTensor(input, problem, team) {
    // Short modes near the root give few nodes, and so long fibres.
    const Levels by_length = tensor().modes_shortest_first();
    if (!HasTreeForEachMode) {
      trees_.push_back(by_length);
      return;
    }
    for (const std::size_t mode : output_modes()) {
      Levels& levels = trees_.emplace_back(by_length);
      const auto root = std::find(levels.begin(), levels.end(), mode);
      std::rotate(levels.begin(), root, root + 1);
    }
  }

  Index index_bits() const override { return 8 * standard_width(); }

  std::string detail() const override {
    return HasTreeForEachMode ? fmt::format("trees={}", trees_.size())
                              : fmt::format("levels={} {}", spell_modes(trees_[0]), locks_detail());
  }

  KernelCode code() const override {
    std::vector<std::string> trees;
    for (std::size_t tree = 0; tree < trees_.size(); ++tree) {
      trees.push_back(fmt::format("CsfTree<Case, U{}, Settings, {}, {}>", index_bits(),
                                  tree * arrays_a_tree(), fmt::join(trees_[tree], ", ")));
    }
    return shared_code("kernels/formats/csf/csf.kernel.hpp",
                       fmt::format("CsfWalk<{}>", fmt::join(trees, ", ")), ~ModeSet{0});
  }

  std::vector<const FormatArray*> arrays_read(std::size_t mode) const override {
    std::size_t tree = trees_.size() - 1;
    while (tree > 0 && trees_[tree].front() != mode) --tree;
    return arrays_from(tree * arrays_a_tree(), arrays_a_tree());
  }

 private:
  std::size_t arrays_a_tree() const { return 2 * tensor().order; }

  void fill(const Team& team) override {
    EntrySorter sorter(tensor(), team);
    for (const Levels& levels : trees_) {
      const CooEntries& sorted = sorter.sorted_by(lexicographic_key(tensor(), levels));
      const std::vector<Index> nodes = add_inner_levels(sorted, levels, team);
      add_indices(sorted, levels.back(), standard_width(), team);
      add_values(sorted, team);
      for (std::size_t level = 0; level < (HasTreeForEachMode ? 1 : levels.size()); ++level) {
        if (!has_mode(output_set(), levels[level])) continue;
        share_entries(levels[level], sorted, nodes[level], team,
                      [&](Range own, SliceBlocks& blocks) {
                        list_terms(sorted, levels, level, own, blocks);
                      });
      }
    }
  }

  /// Returns how many nodes each level has.
  std::vector<Index> add_inner_levels(const CooEntries& sorted, const Levels& levels,
                                      const Team& team) {
    const std::size_t leaves = levels.size() - 1;
    std::vector<std::vector<Index>> firsts(problem().parts(), std::vector<Index>(levels.size()));
    // Calls `on_node(level, entry, next)` for each new inner node, and leaves the counts in
    // `firsts`.
    const auto walk = [&](auto on_node) {
      team.run([&](int thread) {
        const auto part = static_cast<Index>(thread);
        std::vector<Index> next = firsts[part];
        const Range own = share(sorted.nnz(), part, problem().parts());
        for (Index entry = own.begin; entry < own.end; ++entry, ++next[leaves]) {
          for (std::size_t level = branching_level(sorted, levels, entry); level < leaves;
               ++level) {
            on_node(level, entry, next);
            ++next[level];
          }
        }
        firsts[part] = next;
      });
    };
    walk([](std::size_t /*level*/, Index /*entry*/, const std::vector<Index>& /*next*/) {});
    std::vector<Index> nodes(levels.size());
    for (std::vector<Index>& own : firsts) {
      for (std::size_t level = 0; level <= leaves; ++level)
        nodes[level] += std::exchange(own[level], nodes[level]);
    }
    std::vector<FormatArray*> starts;
    std::vector<FormatArray*> indices;
    for (std::size_t level = 0; level < leaves; ++level) {
      starts.push_back(&add_array(nodes[level] + 1, standard_width()));
      starts.back()->set_index(nodes[level], nodes[level + 1]);
      indices.push_back(&add_array(nodes[level], standard_width()));
    }
    walk([&](std::size_t level, Index entry, const std::vector<Index>& next) {
      starts[level]->set_index(next[level], next[level + 1]);
      indices[level]->set_index(next[level], sorted.id(entry, levels[level]));
    });
    return nodes;
  }

  std::vector<Levels> trees_;
};

}  // namespace

Format csf_format() {
  return {
      .name = "csf",
      .summary = "compressed sparse fibres: a tree with a level for each mode",
      .kind = SparseKind::tensor,
      .in_default_sweep = true,
      .has_namesake = true,
      .variants = {{.name = "csf",
                    .summary = "one tree per output mode, with that mode at the root",
                    .kernels = mttkrp_kernel(plan_as<PackedCsf<true>>)},
                   {.name = "csf-one",
                    .summary = "one tree for all output modes, with the shortest mode at the root",
                    .kernels = mttkrp_kernel(plan_as<PackedCsf<false>>)}}};
}

}  // namespace spbench
