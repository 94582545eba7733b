// COO as a segmented sum. Every thread takes as many entries, sums each run of equal rows in
// registers and writes it once, so nothing is zeroed beforehand and nothing is atomic.
#pragma once

#include "kernels/shared/carry.hpp"
#include "kernels/shared/row_product.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

template <class P, class Index>
struct CooSegmented {
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const Triplet<typename P::T, Index> coo(arguments);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Cut begin = arguments.cuts[part];
    const Cut end = arguments.cuts[part + 1];
    Size next = begin.position;
    for (Size row = begin.row; row <= end.row; ++row) {
      const auto target = row < end.row ? result.at(row) : carry_of<P>(arguments, part);
      multiply_row<P>(operand, target, [&, first = next](auto visit) {
        for (next = first; next < end.position && coo.rows[next] == row; ++next) {
          visit(coo.values[next], coo.columns[next]);
        }
      });
    }
  }

  static constexpr Phases phases{{multiply, add_carries<P>}};
};

}  // namespace spbench::kernel
