#include "kernels/formats/levels/tree_builder.hpp"

#include <numeric>
#include <utility>

namespace spbench::levels {
namespace {

/// Follows sorted entries, and tells from which level on each leaves the path of the one before.
class PathFollower {
 public:
  explicit PathFollower(std::size_t levels) : path_(levels, UINT64_MAX) {}

  std::size_t follow(const Entries& paths, Index entry) {
    std::size_t fork = 0;
    while (fork < path_.size() && path_[fork] == paths.coordinates[fork][entry]) ++fork;
    for (std::size_t level = fork; level < path_.size(); ++level) {
      path_[level] = paths.coordinates[level][entry];
    }
    return fork;
  }

 private:
  std::vector<Index> path_;
};

/// Adds one part's nodes to the tree.
class NodeWriter {
 public:
  NodeWriter(const Tree& tree, std::vector<Index> nodes_before)
      : tree_(tree),
        follower_(tree.size()),
        next_(std::move(nodes_before)),
        path_(tree.size() + 1, 0),
        next_parent_(tree.size(), 0) {}

  /// Takes up from the previous part's last entry.
  void resume_after(const Entries& last) {
    follower_.follow(last, 0);
    for (std::size_t i = 0; i < tree_.size(); ++i) {
      path_[i + 1] =
          tree_[i].is_dense ? path_[i] * tree_[i].size + last.coordinates[i][0] : next_[i] - 1;
      next_parent_[i] = path_[i] + 1;
    }
  }

  /// Returns the position of the entry's value.
  Index add(const Entries& paths, Index entry) {
    for (std::size_t i = follower_.follow(paths, entry); i < tree_.size(); ++i) {
      const Level& level = tree_[i];
      const Index coordinate = paths.coordinates[i][entry];
      if (level.is_dense) {
        path_[i + 1] = path_[i] * level.size + coordinate;
        continue;
      }
      open_parents(i, path_[i] + 1);
      path_[i + 1] = next_[i]++;
      level.coordinates->set_index(path_[i + 1], coordinate);
    }
    return path_.back();
  }

  /// For the last part.
  void close() {
    for (std::size_t i = 0; i < tree_.size(); ++i) open_parents(i, tree_[i].offsets->count());
  }

 private:
  void open_parents(std::size_t level, Index end) {
    for (Index& parent = next_parent_[level]; parent < end; ++parent) {
      tree_[level].offsets->set_index(parent, next_[level]);
    }
  }

  const Tree& tree_;
  PathFollower follower_;
  std::vector<Index> next_;         ///< Each sparse level's next position.
  std::vector<Index> path_;         ///< The last entry's positions, from the root on.
  std::vector<Index> next_parent_;  ///< The first parent on the level above that has no offset yet.
};

}  // namespace

std::vector<std::size_t> level_modes(const Matrix& matrix) {
  std::vector<std::size_t> modes = matrix.rows.modes;
  modes.insert(modes.end(), matrix.columns.modes.begin(), matrix.columns.modes.end());
  return modes;
}

TreeBuilder::TreeBuilder(const Matrix& matrix, bool last_level_names_column, const Team& team)
    : matrix_(matrix),
      last_level_names_column_(last_level_names_column),
      modes_(level_modes(matrix)),
      nodes_before_(static_cast<Index>(team.size()) + 1, std::vector<Index>(modes_.size())) {
  const Index parts = nodes_before_.size() - 1;
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    const Range own = share(matrix.nnz(), part, parts);
    PathFollower follower(modes_.size());
    Entries paths;
    if (own.begin > 0) {
      read_paths({own.begin - 1, own.begin}, paths);
      follower.follow(paths, 0);
    }
    std::vector<Index> forks(modes_.size());
    for_each_batch(own, [&](Range range) {
      read_paths(range, paths);
      for (Index i = 0; i < range.size(); ++i) ++forks[follower.follow(paths, i)];
    });
    std::partial_sum(forks.begin(), forks.end(), nodes_before_[part + 1].begin());
  });
  for (Index part = 1; part <= parts; ++part) {
    std::ranges::transform(nodes_before_[part], nodes_before_[part - 1],
                           nodes_before_[part].begin(), std::plus());
  }
}

void TreeBuilder::read_paths(Range range, Entries& paths) const {
  matrix_.read_entries(range, paths);
  std::vector<Buffer<Index>> by_level;
  for (const std::size_t mode : modes_) by_level.push_back(std::move(paths.coordinates[mode]));
  if (last_level_names_column_) matrix_.column_ids.read(range, by_level.back());
  paths.coordinates = std::move(by_level);
}

void TreeBuilder::fill(const Tree& tree, FormatArray& values, Dtype dtype, const Team& team) const {
  if (tree.back().is_dense) team.run_shares(values.count(), [&](Range own) { values.zero(own); });
  const Index parts = nodes_before_.size() - 1;
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    const Range own = share(matrix_.nnz(), part, parts);
    NodeWriter writer(tree, nodes_before_[part]);
    Entries paths;
    if (own.begin > 0) {
      read_paths({own.begin - 1, own.begin}, paths);
      writer.resume_after(paths);
    }
    Buffer<Index> targets;
    for_each_batch(own, [&](Range range) {
      read_paths(range, paths);
      targets.resize(range.size());
      for (Index i = 0; i < range.size(); ++i) targets[i] = writer.add(paths, i);
      values.scatter_values(matrix_, dtype, range.begin, targets);
    });
    if (part + 1 == parts) writer.close();
  });
}

}  // namespace spbench::levels
