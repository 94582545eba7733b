#pragma once

#include "base/system/team.hpp"
#include "kernels/formats/levels/tree.hpp"

namespace spbench::levels {

/// The mode of each level: the row modes and then the column modes, which is how entries are
/// sorted.
std::vector<std::size_t> level_modes(const Matrix& matrix);

/// Builds a Tree from the sorted entries, each thread from its own share of them.
class TreeBuilder {
 public:
  /// Counts the nodes. If `last_level_names_column`, that level's coordinate is the stored column.
  TreeBuilder(const Matrix& matrix, bool last_level_names_column, const Team& team);

  /// The nodes of a level, from 0, that have an entry below them.
  Index occupied_nodes(std::size_t level) const { return nodes_before_.back()[level]; }

  /// Needs a team of the same size.
  void fill(const Tree& tree, FormatArray& values, Dtype dtype, const Team& team) const;

 private:
  /// Reads the coordinates by level.
  void read_paths(Range range, Entries& paths) const;

  const Matrix& matrix_;
  bool last_level_names_column_;
  std::vector<std::size_t> modes_;
  /// For each part and one more, the occupied nodes on each level that earlier parts begin.
  std::vector<std::vector<Index>> nodes_before_;
};

}  // namespace spbench::levels
