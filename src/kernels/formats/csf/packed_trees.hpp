// Builds the trees that tree.kernel.hpp reads. `Sorted` stands for entries in the order of a tree's
// levels, with `nnz()` and `id(entry, mode)`.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/index.hpp"
#include "base/system/team.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/format_array.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/formats/slice_blocks.hpp"

namespace spbench {

/// The modes of a tree's levels, from the root down.
using TreeLevels = std::vector<std::size_t>;

/// Short modes near the root give few nodes, and so long fibres.
inline TreeLevels shortest_first_below(std::size_t root, const CooTensor& tensor) {
  TreeLevels levels = tensor.modes_shortest_first();
  const auto place = std::ranges::find(levels, root);
  std::rotate(levels.begin(), place, place + 1);
  return levels;
}

/// The first level at which an entry's path leaves that of the entry before it.
template <class Sorted>
std::size_t branching_level(const Sorted& sorted, const TreeLevels& levels, Index entry) {
  std::size_t level = 0;
  while (entry > 0 && level + 1 < levels.size() &&
         sorted.id(entry, levels[level]) == sorted.id(entry - 1, levels[level]))
    ++level;
  return level;
}

/// Each node of the output mode's level adds a term to its row. Below that level, each node has a
/// sum of its own, with a term for each child.
template <class Sorted>
void list_terms(const Sorted& sorted, const TreeLevels& levels, std::size_t output_level,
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

class PackedTrees : public PackedTensor {
 public:
  using PackedTensor::PackedTensor;

 protected:
  std::size_t arrays_a_tree() const { return 2 * tensor().order; }

  /// As C++ source.
  template <class IndexWidthOf>
  std::string tree_type(const TreeLevels& levels, std::size_t first_array,
                        IndexWidthOf index_width) const {
    std::string type = fmt::format("Tree<U{}, {}", 8 * standard_width(), first_array);
    for (const std::size_t mode : levels)
      type += fmt::format(", Level<{}, U{}>", mode, 8 * index_width(mode));
    return type + '>';
  }

  /// `index_width(mode)` gives the bytes of an index. Returns where each inner level's nodes start
  /// in the next.
  template <class Sorted, class IndexWidthOf>
  std::vector<FormatArray*> add_inner_levels(const Sorted& sorted, const TreeLevels& levels,
                                             IndexWidthOf index_width, const Team& team) {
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
      indices.push_back(&add_array(nodes[level], index_width(levels[level])));
    }
    walk([&](std::size_t level, Index entry, const std::vector<Index>& next) {
      starts[level]->set_index(next[level], next[level + 1]);
      FormatArray& own = *indices[level];
      with_unsigned(static_cast<int>(own.width()), [&]<class Stored>(Stored) {
        *own.at<Stored>(next[level]) = static_cast<Stored>(sorted.id(entry, levels[level]));
      });
    });
    return starts;
  }
};

}  // namespace spbench
