// MTTKRP and CP-APR's update from compressed sparse fibres. Entries that share a path share its
// multiplications. Threads get equal shares of the leaves.
#pragma once

#include "kernels/formats/csf/tree.kernel.hpp"
#include "kernels/shared/mttkrp_shared.hpp"
#include "kernels/shared/terms.hpp"

namespace spbench::kernel {

/// A tree with the rows and the values that its nodes select.
template <class Case, class Settings, class Tree>
class TreeRows {
 public:
  static constexpr int root_mode = Tree::modes[0];

  TreeRows(const Arguments& arguments, const MttkrpTask& task)
      : tree_(arguments, {task.begin, task.end}),
        values_(arguments.array<typename Case::T>(Tree::value_array)),
        factors_(arguments) {}

 protected:
  /// The caller reads a strip `S` of it.
  template <int Depth, class S>
  [[gnu::always_inline]] auto* row_of(Size node, Size column) const {
    constexpr int mode = Tree::modes[Depth];
    if constexpr (has_mode(Settings::prefetched_modes, mode))
      S::prefetch(factors_.row(mode, tree_.template index_ahead<Depth>(node)) + column);
    return factors_.row(mode, tree_.template index<Depth>(node)) + column;
  }

  Tree tree_;
  const typename Case::T* values_;

 private:
  Factors<Case, Tree::leaves + 1> factors_;
};

/// Above the output mode's level, it carries a product down. Below it, it sums the subtrees up.
template <class Case, class Settings, class Tree>
class CsfMttkrp : public TreeRows<Case, Settings, Tree> {
  using Base = TreeRows<Case, Settings, Tree>;
  using Base::tree_;

 public:
  using Base::Base;

  template <int Output, class Result>
  void add_to(const Result& result) const {
    for (Size root = tree_.roots().first; root < tree_.roots().end; ++root) {
      for_each_strip<Case>([&](auto zero, Size column) {
        descend<Output, 0, decltype(zero)>(root, column, One{}, result);
      });
    }
  }

 private:
  template <int Depth, class S>
  [[gnu::always_inline]] S read(Size node, Size column) const {
    return S::read(this->template row_of<Depth, S>(node, column));
  }

  /// A leaf's value, or the sum over a node's children.
  template <int Depth, class S>
  [[gnu::always_inline]] auto below(Size node, Size column) const {
    if constexpr (Depth == Tree::leaves) {
      return this->values_[node];
    } else {
      S sum{};
      tree_.template for_each_child<Depth>(node, [&](Size child) {
        sum = sum + read<Depth + 1, S>(child, column) * below<Depth + 1, S>(child, column);
      });
      return sum;
    }
  }

  template <int Output, int Depth, class S, class Above, class Result>
  [[gnu::always_inline]] void descend(Size node, Size column, const Above& above,
                                      const Result& result) const {
    if constexpr (Tree::modes[Depth] == Output) {
      if constexpr (Depth > 0 && has_mode(Settings::prefetched_modes, Output))
        S::prefetch(result.row(tree_.template index_ahead<Depth>(node)) + column);
      result.add(tree_.template index<Depth>(node), column, above * below<Depth, S>(node, column));
    } else {
      const S product = above * read<Depth, S>(node, column);
      tree_.template for_each_child<Depth>(
          node, [&](Size child) { descend<Output, Depth + 1, S>(child, column, product, result); });
    }
  }
};

/// The root is the output mode. The product of a path's rows goes down, since a leaf needs it for
/// the model's value, and the subtrees' sums come up.
template <class Case, class Settings, class Tree>
class CsfPoisson : public TreeRows<Case, Settings, Tree> {
  using Base = TreeRows<Case, Settings, Tree>;
  using Base::tree_;
  using T = typename Case::T;
  using Row = StripSum<T, Case::k>;

 public:
  using Base::Base;

  template <int Output, class Result>
  void add_to(const Result& result) const {
    for (Size root = tree_.roots().first; root < tree_.roots().end; ++root) {
      Row path;
      path.template add<true>(term<0>(root));
      const Row sum = below<0>(root, path);
      result.update(tree_.template index<0>(root), [&](T* row) {
        sum.add_product_to(row, RowProduct<T, 0>{{}, 1});
      });
    }
  }

 private:
  template <int Depth>
  [[gnu::always_inline]] RowProduct<T, 1> term(Size node) const {
    return {{this->template row_of<Depth, Strip<T, smaller(Case::k, 8 * lanes<T>)>>(node, 0)}, 1};
  }

  template <int Depth>
  [[gnu::always_inline]] Row below(Size node, const Row& path) const {
    Row sum{};
    tree_.template for_each_child<Depth>(node, [&](Size child) {
      RowProduct<T, 1> row = term<Depth + 1>(child);
      if constexpr (Depth + 1 == Tree::leaves) {
        row.scale = divide_by_model(this->values_[child], path.dot(row));
        sum.template add<false>(row);
      } else {
        Row longer = path;
        longer.multiply(row);
        Row part = below<Depth + 1>(child, longer);
        part.multiply(row);
        sum.merge(part);
      }
    });
    return sum;
  }
};

/// Takes the tree whose root is the output mode, or else the last.
template <class First, class... Others>
struct CsfWalk {
  template <int Output, class Result>
  static void run(const Arguments& arguments, const MttkrpTask& task, const Result& result) {
    if constexpr (First::root_mode == Output || sizeof...(Others) == 0) {
      First(arguments, task).template add_to<Output>(result);
    } else {
      CsfWalk<Others...>::template run<Output>(arguments, task, result);
    }
  }
};

}  // namespace spbench::kernel
