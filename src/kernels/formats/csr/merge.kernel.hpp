// Merge-path CSR (Merrill and Garland, 2016). Taking an entry and finishing a row each count as one
// step, and every thread gets as many steps, so that neither one huge row nor a stretch of empty
// ones can unbalance them. The host finds the cuts, which may fall inside a row.
#pragma once

#include "kernels/shared/carry.hpp"
#include "kernels/shared/row_product.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

template <class P, class Index>
struct CsrMerge {
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const Triplet<typename P::T, Index> csr(arguments);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Cut begin = arguments.cuts[part];
    const Cut end = arguments.cuts[part + 1];
    Size next = begin.position;
    const auto sum_up_to = [&](Size stop, typename P::Result target) {
      multiply_row<P>(operand, target, [&](auto visit) {
        for (Size entry = next; entry < stop; ++entry) visit(csr.values[entry], csr.columns[entry]);
      });
      next = stop;
    };
    for (Size row = begin.row; row < end.row; ++row) sum_up_to(csr.rows[row + 1], result.at(row));
    sum_up_to(end.position, carry_of<P>(arguments, part));
  }

  static constexpr Phases phases{{multiply, add_carries<P>}};
};

}  // namespace spbench::kernel
