// MTTKRP from compressed sparse fibres (Smith and Karypis, IA3 2015). The entries are the leaves of
// a tree that has a level for each mode, so entries with the same leading indices share a path and
// its multiplications. Above the output mode's level, the kernel carries a product down. Below it,
// it sums the subtrees up. Threads get equal shares of the leaves, so they may share a node.
#pragma once

#include "kernels/shared/mttkrp_shared.hpp"

namespace spbench::kernel {

/// `Modes` are those of the levels, from the root down.
template <class Case, class Index, class Settings, int FirstArray, int... Modes>
class CsfTree {
  using T = typename Case::T;
  static constexpr int leaves = sizeof...(Modes) - 1;

 public:
  static constexpr int modes[sizeof...(Modes)] = {Modes...};

  CsfTree(const Arguments& arguments, const MttkrpTask& task)
      : factors_(arguments), values_(arguments.array<T>(FirstArray + 2 * leaves + 1)) {
    indices_[leaves] = arguments.array<Index>(FirstArray + 2 * leaves);
    first_[leaves] = task.begin;
    end_[leaves] = task.end;
    for (int level = leaves - 1; level >= 0; --level) {
      const int array = FirstArray + 2 * level;
      starts_[level] = arguments.array<Index>(array);
      indices_[level] = arguments.array<Index>(array + 1);
      const Size nodes = arguments.arrays[array + 1].count;
      first_[level] = parent_of(starts_[level], nodes, first_[level + 1]);
      end_[level] = parent_of(starts_[level], nodes, end_[level + 1] - 1) + 1;
    }
  }

  template <int Output, class Result>
  void add_to(const Result& result) const {
    for (Size root = first_[0]; root < end_[0]; ++root) {
      for_each_strip<Case>([&](auto zero, Size column) {
        descend<Output, 0, decltype(zero)>(root, column, One{}, result);
      });
    }
  }

 private:
  template <int Level, class Body>
  [[gnu::always_inline]] void for_each_child(Size node, Body body) const {
    const Size end = smaller(starts_[Level][node + 1], end_[Level + 1]);
    for (Size child = larger(starts_[Level][node], first_[Level + 1]); child < end; ++child)
      body(child);
  }

  template <int Level>
  [[gnu::always_inline]] Size index_ahead(Size node) const {
    return indices_[Level][smaller(node + mttkrp_lookahead, end_[Level] - 1)];
  }

  template <int Level, class S>
  [[gnu::always_inline]] S row_of(Size node, Size column) const {
    if constexpr (has_mode(Settings::prefetched_modes, modes[Level]))
      S::prefetch(factors_.row(modes[Level], index_ahead<Level>(node)) + column);
    return S::read(factors_.row(modes[Level], indices_[Level][node]) + column);
  }

  /// A leaf's value, or the sum over a node's children.
  template <int Level, class S>
  [[gnu::always_inline]] auto below(Size node, Size column) const {
    if constexpr (Level == leaves) {
      return values_[node];
    } else {
      S sum{};
      for_each_child<Level>(node, [&](Size child) {
        sum = sum + row_of<Level + 1, S>(child, column) * below<Level + 1, S>(child, column);
      });
      return sum;
    }
  }

  template <int Output, int Level, class S, class Above, class Result>
  [[gnu::always_inline]] void descend(Size node, Size column, const Above& above,
                                      const Result& result) const {
    if constexpr (modes[Level] == Output) {
      if constexpr (Level > 0 && has_mode(Settings::prefetched_modes, Output))
        S::prefetch(result.row(index_ahead<Level>(node)) + column);
      result.add(indices_[Level][node], column, above * below<Level, S>(node, column));
    } else {
      const S product = above * row_of<Level, S>(node, column);
      for_each_child<Level>(
          node, [&](Size child) { descend<Output, Level + 1, S>(child, column, product, result); });
    }
  }

  Factors<Case, leaves + 1> factors_;
  const T* values_;
  const Index* starts_[leaves];
  const Index* indices_[leaves + 1];
  /// The nodes of each level that have some of the task's leaves below them.
  Size first_[leaves + 1];
  Size end_[leaves + 1];
};

/// Takes the tree whose root is the output mode, or else the last.
template <class Tree, class... Others>
struct CsfWalk {
  template <int Output, class Result>
  static void run(const Arguments& arguments, const MttkrpTask& task, const Result& result) {
    if constexpr (Tree::modes[0] == Output || sizeof...(Others) == 0) {
      Tree(arguments, task).template add_to<Output>(result);
    } else {
      CsfWalk<Others...>::template run<Output>(arguments, task, result);
    }
  }
};

}  // namespace spbench::kernel
