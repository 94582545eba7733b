#include "kernels/primitives/ttmc/chain_trees.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/index.hpp"
#include "base/system/team.hpp"
#include "data/tensor/coo_sort.hpp"
#include "data/tensor/dtype.hpp"
#include "kernels/formats/csf/packed_trees.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/format_array.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/formats/slice_blocks.hpp"
#include "kernels/formats/slim/tuning.hpp"
#include "kernels/formats/slim/value_coding.hpp"
#include "kernels/formats/tensor_slim/entry_words.hpp"
#include "kernels/primitives/ttmc/chain_abi.kernel.hpp"
#include "kernels/primitives/ttmc/level_order.hpp"

namespace spbench {
namespace {

/// As PackedTrees takes them.
struct SortedWords {
  const tensor_slim::EntryWords& words;

  Index nnz() const { return words.count(); }
  Index id(Index entry, std::size_t mode) const { return words.index(mode).of(words.at(entry)); }
};

/// Array 0 is the table of values, and the trees follow.
class ChainTrees : public PackedTrees {
 public:
  ChainTrees(ChainLayout layout, const SparseInput& input, const Problem& problem, const Team& team)
      : PackedTrees(input, problem, team),
        is_tuned_(layout == ChainLayout::tuned),
        tuning_(problem),
        coding_(input.matrix, problem.dtype, team, is_tuned_ ? tuning_.coded_values : false,
                slim::ValueCoding::Reading::one_at_a_time) {
    if (is_tuned_) {
      trees_ = choose_levels(tensor(), output_modes(), problem, tuning_, team);
      return;
    }
    for (const std::size_t mode : output_modes())
      trees_.push_back(shortest_first_below(mode, tensor()));
  }

  Index index_bits() const override { return 8 * widths()(tensor().modes_shortest_first().back()); }

  std::string detail() const override {
    if (!is_tuned_) return fmt::format("trees={}", trees_.size());
    std::string words = "values=" + (coding_.is_all_ones() ? "ones" : coding_.name());
    for (const TreeLevels& levels : trees_)
      words +=
          fmt::format(" mode{}={}", problem().mode_number(levels.front()), spell_modes(levels));
    return words;
  }

  bool knows_code_from_plan() const override { return true; }

  KernelCode code() const override {
    ModeSet prefetched = 0;
    for (const std::size_t mode : tensor().all_modes()) {
      if (tuning_.prefetch.value_or(tensor().size(mode) * problem().factor_row_bytes(mode) >
                                    4 * problem().cache(2)))
        prefetched |= only_mode(mode);
    }
    std::vector<std::string> walks;
    for (const TreeLevels& levels : trees_) {
      walks.push_back(fmt::format("\n    ChainWalk<Case::T, {}, {}, {:#b}, {}>",
                                  coding_.is_all_ones() ? "UnitValues" : coding_.kernel_type(),
                                  tree_type(levels, first_array(walks.size()), widths()),
                                  prefetched, fmt::join(problem().core, ", ")));
    }
    return {{"kernels/primitives/ttmc/chain.kernel.hpp"},
            fmt::format("CountedTasks<{}>", fmt::join(walks, ","))};
  }

  std::vector<const FormatArray*> arrays_read(std::size_t mode) const override {
    const auto tree = std::ranges::find(output_modes(), mode) - output_modes().begin();
    return arrays_from(first_array(static_cast<std::size_t>(tree)), arrays_a_tree());
  }

  Workspace workspace() const override {
    Index most_spare = 0;
    for (const TreeLevels& levels : trees_) {
      Index spare = 0;
      for (Index depth = levels.size() - 1, bytes = problem().element_bytes(); depth > 1; --depth)
        spare +=
            kernel::chain_batch * kernel::in_whole_lines(bytes *= problem().core[levels[depth]]);
      most_spare = std::max(most_spare, spare);
    }
    Workspace needs = PackedTensor::workspace();
    needs.scratch_bytes += slim::real(cache_line_bytes + most_spare * problem().parts());
    return needs;
  }

 private:
  std::size_t first_array(std::size_t tree) const { return 1 + tree * arrays_a_tree(); }

  std::function<Index(std::size_t mode)> widths() const {
    return [this](std::size_t mode) {
      return is_tuned_
                 ? static_cast<Index>(bytes_to_hold(std::max<Index>(tensor().size(mode), 1) - 1))
                 : standard_width();
    };
  }

  void fill(const Team& team) override {
    FormatArray& table = add_array(coding_.table().size(), problem().element_bytes());
    store_elements(problem().dtype, coding_.table(), table.at(0));
    tensor_slim::EntryWords words(tensor(), coding_, team);
    const SortedWords sorted{words};
    for (const TreeLevels& levels : trees_) {
      words.sort_by(lexicographic_key(tensor(), std::span(levels).first(levels.size() - 1)));
      const std::vector<FormatArray*> starts = add_inner_levels(sorted, levels, widths(), team);
      add_field(words, words.index(levels.back()), widths()(levels.back()), team);
      add_field(words, words.value(), coding_.bytes_an_entry(), team);

      std::vector<WorkShare> shares;
      for (const Range own : split_leaves(levels, starts)) {
        shares.push_back(own.size() == 0 ? WorkShare{}
                                         : WorkShare{own,
                                                     {sorted.id(own.begin, levels[0]),
                                                      sorted.id(own.end - 1, levels[0]) + 1}});
      }
      set_tasks(levels[0], shares);
      split_long_slices(levels[0], shares, team, [&](Range own, SliceBlocks& blocks) {
        list_terms(sorted, levels, 0, own, blocks);
      });
    }
  }

  void add_field(const tensor_slim::EntryWords& words, tensor_slim::EntryWords::Field field,
                 Index bytes, const Team& team) {
    FormatArray& array = add_array(words.count(), bytes);
    if (bytes == 0) return;
    team.run_shares(words.count(), [&](Range own) {
      words.write(field, {words.at(own.begin), words.at(own.end)}, array.at<std::byte>(own.begin),
                  static_cast<int>(bytes), bytes);
    });
  }

  std::vector<Range> split_leaves(const TreeLevels& levels,
                                  const std::vector<FormatArray*>& starts) const {
    const double row_bytes = slim::real(problem().product_row_bytes(levels[0]));
    std::vector<double> cycles{row_bytes * tuning_.clear_cycles};
    ModeSet above = only_mode(levels[0]);
    for (const std::size_t mode : std::span(levels).subspan(1)) {
      cycles.push_back(node_cycles(tensor(), above, mode, problem(), tuning_));
      above |= only_mode(mode);
    }
    const auto cost_before = [&](Index nodes) {
      if (!is_tuned_) return nodes;
      double cost = slim::real(nodes) * cycles.back();
      for (std::size_t depth = starts.size(); depth-- > 0;) {
        nodes = first_where({0, starts[depth]->count() - 1},
                            [&](Index node) { return starts[depth]->index(node) >= nodes; });
        cost += slim::real(nodes) * cycles[depth];
      }
      return static_cast<Index>(cost);
    };
    // More tasks even out what the estimate misses, but each may have to copy a row.
    const Index parts = problem().parts();
    const double affordable = slim::real(cost_before(tensor().nnz()) / parts) /
                              std::max(tuning_.copy_cycles, 1.0) / row_bytes;
    const double tasks_a_thread =
        is_tuned_ && parts > 1
            ? std::clamp(std::min(affordable, tuning_.tasks_a_thread), 1.0, 256.0)
            : 1;
    const std::vector<Index> cuts =
        cut_by_cost(tensor().nnz(), parts * static_cast<Index>(tasks_a_thread), cost_before);
    std::vector<Range> ranges;
    for (std::size_t task = 1; task < cuts.size(); ++task)
      ranges.push_back({cuts[task - 1], cuts[task]});
    return ranges;
  }

  bool is_tuned_;
  slim::Tuning tuning_;
  slim::ValueCoding coding_;
  std::vector<TreeLevels> trees_;
};

}  // namespace

Planner chain_planner(ChainLayout layout) {
  return [layout](const SparseInput& input, const Problem& problem, const Team& team) {
    return std::make_unique<ChainTrees>(layout, input, problem, team);
  };
}

}  // namespace spbench
