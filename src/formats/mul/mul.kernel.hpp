// The element-wise product. Its result has the matrix's pattern, so it is one value an entry, and
// the loop runs over the entries in full vectors whatever the rows' lengths. What depends on the
// row is first spread over a block of entries, with stores that overlap instead of branching.
#pragma once

#include "formats/kernel/dense.hpp"
#include "formats/kernel/triplet.hpp"

namespace spbench::kernel {

enum class MulOperand { full, row, column };

/// Element (i, j) of a full operand is at i * row + j * column.
struct MulSteps {
  Size row;
  Size column;
};

/// With `HasOffsets` the matrix is CSR, and otherwise COO.
template <class P, class Index, bool HasOffsets, MulOperand Shape, bool Conjugated, bool Streaming>
class Mul {
  using T = typename P::T;
  static constexpr int width = lanes<T>;
  static constexpr Size block = 512;

  /// `factors(entry, lanes)` gives the operand's elements from that entry on.
  template <class Factors>
  [[gnu::always_inline]] static void scale(const T* values, T* result, Size entry, Size end,
                                           Factors factors) {
    const auto step = [&](auto count) __attribute__((always_inline)) {
      const auto found = factors(entry, count);
      const auto product =
          times(load<Vector<T, count>>(values + entry), Conjugated ? conjugate(found) : found);
      store<Streaming && count == width>(result + entry, product);
      entry += count;
    };
    while (entry < end && entry % width != 0) step(Count<1>{});
    while (entry + width <= end) step(Count<width>{});
    while (entry < end) step(Count<1>{});
  }

  template <int N>
  struct Count {
    constexpr operator int() const { return N; }  // NOLINT(google-explicit-constructor)
  };

  /// Sets `target[i]` to `of_row` of the row of entry `first + i`, and may write two vectors more.
  /// `row` is not past the first entry's, and is left so for `end`.
  template <class Item, class OfRow>
  [[gnu::always_inline]] static void spread(const Index* offsets, Size& row, Size first, Size end,
                                            Item* target, OfRow of_row) {
    constexpr Size stride = lanes<Item>;
    for (Size next = 0;; ++row) {
      const Item item = of_row(row);
      const auto same = make_vector<Item, stride>([&](int) { return item; });
      const Size stop = smaller(offsets[row + 1], end) - first;
      do {
        store<false>(target + next, same);
        store<false>(target + next + stride, same);
        next += 2 * stride;
      } while (next < stop);
      if (stop == end - first) return;
      next = stop;
    }
  }

 public:
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const Triplet<T, Index> matrix(arguments);
    const auto* operand = static_cast<const T*>(arguments.operand);
    auto* result = static_cast<T*>(arguments.result);
    const MulSteps steps = *static_cast<const MulSteps*>(arguments.facts);
    const Size end = arguments.cuts[part + 1].position;
    Size first = arguments.cuts[part].position;
    Size row = arguments.cuts[part].row;

    if constexpr (Shape == MulOperand::row || (Shape == MulOperand::column && !HasOffsets)) {
      const Index* indices = Shape == MulOperand::row ? matrix.columns : matrix.rows;
      scale(matrix.values, result, first, end,
            [&](Size entry, auto count) { return gather<T, count>(operand, indices + entry); });
    } else {
      for (Size last = 0; first < end; first = last) {
        last = smaller(end, (first / block + 1) * block);
        if constexpr (Shape == MulOperand::column) {
          T factors[block + 2 * width];
          spread(matrix.rows, row, first, last, factors, [&](Size i) { return operand[i]; });
          scale(matrix.values, result, first, last, [&](Size entry, auto count) {
            return load<Vector<T, count>>(factors + (entry - first));
          });
        } else {
          Index rows[block + 2 * lanes<Index>];
          if constexpr (HasOffsets)
            spread(matrix.rows, row, first, last, rows,
                   [](Size i) { return static_cast<Index>(i); });
          const Index* row_of = HasOffsets ? rows : matrix.rows + first;
          Size places[block];
          for (Size i = 0; i < last - first; ++i)
            places[i] = row_of[i] * steps.row + matrix.columns[first + i] * steps.column;
          scale(matrix.values, result, first, last, [&](Size entry, auto count) {
            return gather<T, count>(operand, places + (entry - first));
          });
        }
      }
    }
    if constexpr (Streaming) finish_streaming();
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
