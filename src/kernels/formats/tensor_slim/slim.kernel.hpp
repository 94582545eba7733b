// MTTKRP from slim. If the output mode is one of the fibre's, the entries are summed in registers.
// If not, the fibre's product stays in registers, and each entry adds it to a row of the result.
//
// Fibres that have the same entries, called twins, share one walk over them. At a high rank, a band
// takes one strip of columns at a time, so that a tile holds more rows.
#pragma once

#include "kernels/formats/tensor_slim/copy.kernel.hpp"

namespace spbench::kernel {

template <class Cursor>
class FibreWalk {
 public:
  using Rows = typename Cursor::Rows;
  static constexpr Size output = Cursor::output;

  static void run(const Arguments& arguments, const MttkrpTask& task, int /*part*/) {
    Cursor::for_each_band(arguments, task,
                          [&](const FibreWindow& first, const FibreWindow& end, T* band) {
                            constexpr Size width = strip_columns(Rows::k, lanes<T>);
                            constexpr Size whole = Rows::k / width * width;
                            for (Size column = 0; column < whole; column += width)
                              walk_strip<width>(arguments, first, end, band, column);
                            if constexpr (whole < Rows::k)
                              walk_strip<Rows::k - whole>(arguments, first, end, band, whole);
                          });
  }

 private:
  using T = typename Rows::T;

  template <int Width>
  [[gnu::noinline]] static void walk_strip(const Arguments& arguments, const FibreWindow& first,
                                           const FibreWindow& end, T* band, Size column) {
    Cursor cursor(arguments, first, band, column);
    const FibreGroup* groups = Cursor::groups(arguments);
    for (Size i = first.first_group; i < end.first_group; ++i) {
      const FibreGroup group = groups[i];
      if (group.length == 1 && group.twins == 1) {
        for (Size left = group.count; left > 0; --left) add_twins<Width, true>(cursor, 1, 1);
      } else {
        for (Size left = group.count; left > 0; --left)
          add_twins<Width, false>(cursor, group.length, group.twins);
      }
    }
  }

  /// The side that has the output mode adds to the result, and the other side is summed first.
  template <int Width, bool IsSingle>
  [[gnu::always_inline]] static void add_twins(Cursor& cursor, Size length, Size twins) {
    constexpr bool sums_entries = Cursor::sums_entries;
    Size terms = sums_entries ? length : twins;
    StripSum<T, Width> sum;
    sum.template add<true>(cursor.template next<Width, sums_entries>());
    if constexpr (!IsSingle) {
      // A narrow strip has too few sums to hide the time of an addition, so it keeps two sets.
      if constexpr (sums_entries && Width <= 2 * lanes<T>) {
        if (terms > 1) {
          StripSum<T, Width> other;
          other.template add<true>(cursor.template next<Width, true>());
          for (--terms; terms > 2; terms -= 2) {
            sum.template add<false>(cursor.template next<Width, true>());
            other.template add<false>(cursor.template next<Width, true>());
          }
          sum.merge(other);
        }
      }
      for (; terms > 1; --terms)
        sum.template add<false>(cursor.template next<Width, sums_entries>());
    }
    Size rows = sums_entries ? twins : length;
    do {
      T* row = cursor.result_row();
      sum.add_product_to(row, cursor.template next<Width, !sums_entries>());
    } while (!IsSingle && --rows > 0);
  }
};

}  // namespace spbench::kernel
