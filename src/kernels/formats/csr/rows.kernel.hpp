// The textbook CSR loop: each thread takes a range of whole rows, and sums one row after another.
// The variants `rows` and `balanced` differ only in where the host cuts the ranges.
#pragma once

#include "kernels/shared/row_product.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

template <class P, class Index>
struct CsrRows {
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const Triplet<typename P::T, Index> csr(arguments);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Size end_row = arguments.cuts[part + 1].row;
    for (Size row = arguments.cuts[part].row; row < end_row; ++row) {
      const Size begin = csr.rows[row];
      const Size end = csr.rows[row + 1];
      multiply_row<P>(operand, result.at(row), [&](auto visit) {
        for (Size entry = begin; entry < end; ++entry) visit(csr.values[entry], csr.columns[entry]);
      });
    }
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
