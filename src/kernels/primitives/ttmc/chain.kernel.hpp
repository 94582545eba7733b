// TTMc from a tree whose root is the output mode (Smith and Karypis, Euro-Par 2017). A node's sum
// is that of its children's, each in an outer product with the child's row. So the sums grow wider
// towards the root, where the nodes are few.
//
// Every sum has its modes in the order of the result's, so nothing is permuted at the end. Several
// children are added at once, which spares most of the loads and stores of a wide sum.
#pragma once

#include "kernels/formats/csf/tree.kernel.hpp"
#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/primitives/ttmc/chain_abi.kernel.hpp"

namespace spbench::kernel {

/// sums[i][j] += the sum over the `Count` pairs of left[i] * right[j]
template <class T, Size Left, Size Right, int Count>
[[gnu::always_inline]] inline void add_outer_products(T* sums, const T* const* left,
                                                      const T* const* right) {
  for_each_strip_within<Product<T, Right>, (vector_registers - 4) / chain_batch>([&](
      auto zero, Size column) __attribute__((always_inline)) {
    using S = decltype(zero);
    S strips[Count];
    const T* scales[Count];
#pragma GCC unroll 4
    for (int pair = 0; pair < Count; ++pair) {
      strips[pair] = S::read(right[pair] + column);
      scales[pair] = left[pair];
    }
#pragma GCC unroll 1
    for (Size i = 0; i < Left; ++i) {
      S sum = S::read(sums + i * Right + column);
#pragma GCC unroll 4
      for (int pair = 0; pair < Count; ++pair) sum = sum + strips[pair] * scales[pair][i];
      sum.write_to(sums + i * Right + column);
    }
  });
}

/// `Ranks` are by mode.
template <class T, class Values, class Tree, U64 PrefetchedModes, Size... Ranks>
class ChainWalk {
  static constexpr Size ranks[sizeof...(Ranks)] = {Ranks...};
  static constexpr Size rank_at(int depth) { return ranks[Tree::modes[depth]]; }

  /// Of a node's sum, or of that part in which the modes from `first_mode` on vary.
  static constexpr Size width_below(int depth, int first_mode = 0) {
    Size width = 1;
    while (++depth <= Tree::leaves) width *= Tree::modes[depth] >= first_mode ? rank_at(depth) : 1;
    return width;
  }

 public:
  using Rows = Product<T, width_below(0, 0)>;
  static constexpr Size output = Tree::modes[0];

  static void run(const Arguments& arguments, const MttkrpTask& task, int part) {
    const TaskResult<Rows> result(arguments, task);
    result.clear_copy();
    Size cleared = task.own_first;
    const auto walk_leaves = [&](Size begin, Size end) {
      const ChainWalk walk(arguments, {begin, end});
      T* spare = spare_of(arguments, part);
      for (Size root = walk.tree_.roots().first; root < walk.tree_.roots().end; ++root) {
        const Size row = walk.tree_.template index<0>(root);
        if (row >= cleared) {
          result.clear_own(cleared, row + 1);
          cleared = row + 1;
        }
        walk.template add_children<0>(root, result.row(row), spare);
      }
    };
    if (task.begin < task.end) walk_in_blocks<T>(task, Rows::k, result, walk_leaves);
    result.clear_own(cleared, task.own_end);
  }

 private:
  ChainWalk(const Arguments& arguments, Nodes leaves)
      : tree_(arguments, leaves),
        values_(arguments.array<void>(Tree::value_array), arguments.array<void>(0)) {
    for (int mode = 0; mode <= Tree::leaves; ++mode)
      factors_[mode] = static_cast<const T*>(arguments.stored_operands[mode]);
  }

  static constexpr Size room_for(Size width) {
    return in_whole_lines(width * sizeof(T)) / sizeof(T);
  }

  /// A thread's room for a batch of sums at each inner level.
  static T* spare_of(const Arguments& arguments, int part) {
    Size own = 0;
    for (int depth = 1; depth < Tree::leaves; ++depth)
      own += chain_batch * room_for(width_below(depth));
    return reinterpret_cast<T*>(control_word(arguments, mttkrp_control_lines)) +
           room_for(copied_rows(pass_of(arguments)) * Rows::k) + own * static_cast<Size>(part);
  }

  template <int Depth>
  [[gnu::always_inline]] const T* row_of(Size node) const {
    constexpr int mode = Tree::modes[Depth];
    constexpr Size rank = rank_at(Depth);
    if constexpr (has_mode(PrefetchedModes, mode)) {
      const T* later = factors_[mode] + tree_.template index_ahead<Depth>(node) * rank;
      Strip<T, smaller(rank, 8 * lanes<T>)>::prefetch(later);
      __builtin_prefetch(later + rank - 1);
    }
    return factors_[mode] + tree_.template index<Depth>(node) * rank;
  }

  /// Calls `take(strip, column)` with each strip of the sum over a fibre's entries.
  template <class Take>
  [[gnu::always_inline]] void sum_fibre(Size fibre, Take take) const {
    const Nodes own = tree_.template children<Tree::leaves - 1>(fibre);
    for_each_strip<Product<T, rank_at(Tree::leaves)>>([&](
        auto sum, Size column) __attribute__((always_inline)) {
      using S = decltype(sum);
      for (Size leaf = own.first; leaf < own.end; ++leaf)
        sum = sum + S::read(row_of<Tree::leaves>(leaf) + column) * values_.template read<1>(leaf);
      take(sum, column);
    });
  }

  template <int Depth>
  [[gnu::noinline]] void add_children(Size node, T* sum, T* spare) const {
    if constexpr (Depth + 1 == Tree::leaves) {
      sum_fibre(node, [&](const auto& strip, Size column) { strip.add_to(sum + column); });
    } else {
      constexpr Size room = room_for(width_below(Depth + 1));
      const T* rows[chain_batch];
      Size count = 0;
      tree_.template for_each_child<Depth>(
          node, [&](Size child) __attribute__((always_inline)) {
            write_sum<Depth + 1>(child, spare + count * room, spare + chain_batch * room);
            rows[count++] = row_of<Depth + 1>(child);
            if (count < chain_batch) return;
            add_batch<Depth + 1, chain_batch>(sum, rows, spare);
            count = 0;
          });
      static_assert(chain_batch == 4);
      if (count >= 2) add_batch<Depth + 1, 2>(sum, rows, spare);
      if (count % 2 == 1)
        add_batch<Depth + 1, 1>(sum, rows + count - 1, spare + (count - 1) * room);
    }
  }

  template <int Depth>
  [[gnu::always_inline]] void write_sum(Size node, T* sum, T* spare) const {
    if constexpr (Depth + 1 == Tree::leaves) {
      sum_fibre(node, [&](const auto& strip, Size column) { strip.write_to(sum + column); });
    } else {
      __builtin_memset(sum, 0, width_below(Depth) * sizeof(T));
      add_children<Depth>(node, sum, spare);
    }
  }

  /// The children are at `Depth`, and their sums lie one after another from `first`.
  template <int Depth, int Count>
  [[gnu::always_inline]] static void add_batch(T* sum, const T* const* rows, const T* first) {
    constexpr Size width = width_below(Depth);
    constexpr Size faster = width_below(Depth, Tree::modes[Depth]);
    constexpr Size rank = rank_at(Depth);
    constexpr Size step = faster == 1 ? width : faster;
#pragma GCC unroll 1
    for (Size slower = 0; slower < width; slower += step) {
      const T* parts[Count];
#pragma GCC unroll 4
      for (Size i = 0; i < Count; ++i) parts[i] = first + i * room_for(width) + slower;
      if constexpr (faster == 1) {
        add_outer_products<T, width, rank, Count>(sum, parts, rows);
      } else {
        add_outer_products<T, rank, faster, Count>(sum + slower * rank, rows, parts);
      }
    }
  }

  Tree tree_;
  Values values_;
  const T* factors_[Tree::leaves + 1];
};

}  // namespace spbench::kernel
