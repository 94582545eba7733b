// The element-wise product. Its result has the matrix's pattern, so it is one value an entry, and
// the loop runs over the entries in full vectors whatever the rows' lengths. What depends on the
// row is first spread over a block of entries, with stores that overlap instead of branching.
#pragma once

#include "kernels/shared/dense.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

enum class MulOperand { full, row, column };

/// Element (i, j) of a full operand is at i * row + j * column.
struct MulSteps {
  Size row;
  Size column;
};

/// With `Settings::has_offsets` the matrix is CSR, and otherwise COO. `Settings::reach`, a power of
/// two, is the most entries of a row that are spread at once.
template <class P, class Index, class Settings>
class Mul {
  using T = typename P::T;
  static constexpr int width = lanes<T>;
  static constexpr Size block = 512;
  static constexpr Size lookahead = 256;
  static_assert(lookahead <= block);

  template <int N>
  struct Count {
    static constexpr int value = N;
  };

  const Triplet<T, Index> matrix_;
  const T* operand_;
  T* result_;
  MulSteps steps_;
  Size row_;  ///< Not past the row of the next entry to be spread.
  Size end_;

  Mul(const Arguments& arguments, int part)
      : matrix_(arguments),
        operand_(static_cast<const T*>(arguments.operand)),
        result_(static_cast<T*>(arguments.result)),
        steps_(*static_cast<const MulSteps*>(arguments.facts)),
        row_(arguments.cuts[part].row),
        end_(arguments.cuts[part + 1].position) {}

  /// `factors(entry, count)` gives the operand's elements for that many entries.
  template <class Factors>
  [[gnu::always_inline]] void scale(Size entry, Size end, Factors factors) const {
    const auto step = [&](auto count) __attribute__((always_inline)) {
      constexpr int n = decltype(count)::value;
      const Vector<T, n> found = factors(entry, count);
      store<Settings::streams && n == width>(
          result_ + entry, times(load<Vector<T, n>>(matrix_.values + entry),
                                 Settings::conjugates ? conjugate(found) : found));
    };
    for (; entry < end && entry % width != 0; ++entry) step(Count<1>{});
    for (; entry + width <= end; entry += width) step(Count<width>{});
    for (; entry < end; ++entry) step(Count<1>{});
  }

  /// The factor of entry `first + i` is the operand's element `positions[i]`, and `positions` is
  /// known up to the entry `known`.
  template <class Position>
  [[gnu::always_inline]] void scale_gathered(Size first, Size end, const Position* positions,
                                             Size known) const {
    scale(
        first, end, [&](Size entry, auto count) __attribute__((always_inline)) {
          constexpr int n = decltype(count)::value;
          const Position* own = positions + (entry - first);
          if (Settings::prefetches && entry + lookahead + n <= known) {
            for (Size lane = 0; lane < n; ++lane) prefetch_far(operand_ + own[lookahead + lane]);
          }
          return gather<T, n>(operand_, own);
        });
  }

  /// Sets `target[i]` to `of_row` of the row of entry `first + i`, and may write two vectors more.
  template <class Item, class OfRow>
  [[gnu::always_inline]] void spread(Size first, Size end, Item* target, OfRow of_row) {
    // Wider stores than a row needs would straddle cache lines for nothing.
    constexpr Size stride = smaller(lanes<Item>, Settings::reach);
    const Index* offsets = matrix_.rows;
    Size row = row_;
    for (Size next = 0;; ++row) {
      const Item item = of_row(row);
      const auto same = make_vector<Item, stride>([&](int) { return item; });
      const Size stop = smaller(offsets[row + 1], end) - first;
      do {
        store<false>(target + next, same);
        next += stride;
        if constexpr (stride < Settings::reach) {
          store<false>(target + next, same);
          next += stride;
        }
      } while (next < stop);
      if (stop == end - first) break;
      next = stop;
    }
    row_ = row;
  }

  void scale_by_column(Size first, Size end) {
    T factors[block + 2 * width];
    spread(first, end, factors, [&](Size row) { return operand_[row]; });
    scale(first, end, [&](Size entry, auto count) {
      return load<Vector<T, decltype(count)::value>>(factors + (entry - first));
    });
  }

  void locate(Size first, Size end, Size* positions) {
    Index spread_rows[block + 2 * lanes<Index>];
    if constexpr (Settings::has_offsets)
      spread(first, end, spread_rows, [](Size row) { return static_cast<Index>(row); });
    const Index* rows = Settings::has_offsets ? spread_rows : matrix_.rows + first;
    const Index* columns = matrix_.columns + first;
    const MulSteps steps = steps_;
    for (Size i = 0; i < end - first; ++i)
      positions[i] = rows[i] * steps.row + columns[i] * steps.column;
  }

  Size block_end(Size first) const { return smaller(end_, (first / block + 1) * block); }

  /// The next block is located before this one is scaled, so that prefetching never pauses.
  void scale_by_full(Size first) {
    Size positions[2 * block];
    if (first < end_) locate(first, block_end(first), positions);
    for (Size end = block_end(first); first < end_; first = end, end = block_end(end)) {
      const Size next = end;
      const Size next_end = block_end(next);
      Size* later = positions + (next - first);
      if (next < next_end) locate(next, next_end, later);
      scale_gathered(first, end, positions, next_end);
      __builtin_memmove(positions, later, (next_end - next) * sizeof(Size));
    }
  }

  void run(Size first) {
    if constexpr (Settings::operand == MulOperand::full) {
      scale_by_full(first);
    } else if constexpr (Settings::operand == MulOperand::column && Settings::has_offsets) {
      for (; first < end_; first = block_end(first)) scale_by_column(first, block_end(first));
    } else {
      const Index* indices = Settings::operand == MulOperand::row ? matrix_.columns : matrix_.rows;
      scale_gathered(first, end_, indices + first, end_);
    }
    if constexpr (Settings::streams) finish_streaming();
  }

 public:
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    Mul(arguments, part).run(arguments.cuts[part].position);
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
