// Reads compressed sparse fibres (Smith and Karypis, IA3 2015). The entries are the leaves of a
// tree that has a level for each mode, so entries with the same leading indices share a path. A
// task is a range of the leaves, so tasks may share a node.
#pragma once

#include "kernels/shared/mttkrp.hpp"

namespace spbench::kernel {

template <int Mode, class Index>
struct Level {
  static constexpr int mode = Mode;
  static constexpr int bytes = sizeof(Index);
};

struct Nodes {
  Size first;
  Size end;
};

/// The part of a tree above some of its leaves. `Levels` go from the root down. The arrays are the
/// starts and the indices of each inner level, then the leaves' indices and the values.
template <class Start, int FirstArray, class... Levels>
class Tree {
 public:
  static constexpr int leaves = sizeof...(Levels) - 1;
  static constexpr int modes[sizeof...(Levels)] = {Levels::mode...};
  static constexpr int value_array = FirstArray + 2 * leaves + 1;

  Tree(const Arguments& arguments, Nodes own_leaves) {
    indices_[leaves] = arguments.array<void>(FirstArray + 2 * leaves);
    own_[leaves] = own_leaves;
    for (int level = leaves - 1; level >= 0; --level) {
      const int array = FirstArray + 2 * level;
      starts_[level] = arguments.array<Start>(array);
      indices_[level] = arguments.array<void>(array + 1);
      const Size nodes = arguments.arrays[array + 1].count;
      own_[level] = {parent_of(starts_[level], nodes, own_[level + 1].first),
                     parent_of(starts_[level], nodes, own_[level + 1].end - 1) + 1};
    }
  }

  Nodes roots() const { return own_[0]; }

  template <int Depth>
  [[gnu::always_inline]] Nodes children(Size node) const {
    return {larger(starts_[Depth][node], own_[Depth + 1].first),
            smaller(starts_[Depth][node + 1], own_[Depth + 1].end)};
  }

  template <int Depth, class Body>
  [[gnu::always_inline]] void for_each_child(Size node, Body body) const {
    const Nodes own = children<Depth>(node);
    for (Size child = own.first; child < own.end; ++child) body(child);
  }

  template <int Depth>
  [[gnu::always_inline]] Size index(Size node) const {
    if constexpr (bytes[Depth] == 1) return static_cast<const U8*>(indices_[Depth])[node];
    if constexpr (bytes[Depth] == 2) return static_cast<const U16*>(indices_[Depth])[node];
    if constexpr (bytes[Depth] == 4) return static_cast<const U32*>(indices_[Depth])[node];
    return static_cast<const U64*>(indices_[Depth])[node];
  }

  template <int Depth>
  [[gnu::always_inline]] Size index_ahead(Size node) const {
    return index<Depth>(smaller(node + mttkrp_lookahead, own_[Depth].end - 1));
  }

 private:
  static constexpr int bytes[sizeof...(Levels)] = {Levels::bytes...};

  const Start* starts_[leaves];
  const void* indices_[leaves + 1];
  Nodes own_[leaves + 1];
};

}  // namespace spbench::kernel
