#include "kernels/formats/csf/csf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <string>
#include <vector>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/csf/packed_trees.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/poisson/poisson.hpp"

namespace spbench {
namespace {

template <bool HasTreeForEachMode>
class PackedCsf : public PackedTrees {
 public:
  PackedCsf(const SparseInput& input, const Problem& problem, const Team& team)
      : PackedTrees(input, problem, team) {
    if (!HasTreeForEachMode) {
      trees_.push_back(tensor().modes_shortest_first());
      return;
    }
    for (const std::size_t mode : output_modes())
      trees_.push_back(shortest_first_below(mode, tensor()));
  }

  Index index_bits() const override { return 8 * standard_width(); }

  std::string detail() const override {
    return HasTreeForEachMode ? fmt::format("trees={}", trees_.size())
                              : fmt::format("levels={} {}", spell_modes(trees_[0]), locks_detail());
  }

  KernelCode code() const override {
    std::vector<std::string> trees;
    for (std::size_t tree = 0; tree < trees_.size(); ++tree) {
      trees.push_back(fmt::format("{}<Case, Settings, {}>", walk(),
                                  tree_type(trees_[tree], tree * arrays_a_tree(), widths())));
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
  virtual const char* walk() const { return "CsfMttkrp"; }

  std::function<Index(std::size_t mode)> widths() const {
    return [this](std::size_t /*mode*/) { return standard_width(); };
  }

  void fill(const Team& team) override {
    EntrySorter sorter(tensor(), team);
    for (const TreeLevels& levels : trees_) {
      const CooEntries& sorted = sorter.sorted_by(lexicographic_key(tensor(), levels));
      const std::vector<FormatArray*> starts = add_inner_levels(sorted, levels, widths(), team);
      add_indices(sorted, levels.back(), standard_width(), team);
      add_values(sorted, team);
      for (std::size_t level = 0; level < (HasTreeForEachMode ? 1 : levels.size()); ++level) {
        if (!has_mode(output_set(), levels[level])) continue;
        const Index nodes = level < starts.size() ? starts[level]->count() - 1 : sorted.nnz();
        share_entries(levels[level], sorted, nodes, team, [&](Range own, SliceBlocks& blocks) {
          list_terms(sorted, levels, level, own, blocks);
        });
      }
    }
  }

  std::vector<TreeLevels> trees_;
};

class PoissonCsf : public PackedCsf<true> {
 public:
  using PackedCsf::PackedCsf;

 private:
  const char* walk() const override { return "CsfPoisson"; }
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
                    .kernels = {{&mttkrp_primitive(), plan_as<PackedCsf<true>>},
                                {&poisson_primitive(), plan_as<PoissonCsf>}}},
                   {.name = "csf-one",
                    .summary = "one tree for all output modes, with the shortest mode at the root",
                    .kernels = mttkrp_kernel(plan_as<PackedCsf<false>>)}}};
}

}  // namespace spbench
