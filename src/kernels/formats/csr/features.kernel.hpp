// SpMM as GraphSAINT's C++ trainer splits it: every thread walks the whole sparse matrix, and takes
// its own share of the dense columns, or features. No pattern can unbalance that, and a thread's
// cache holds only its own share of the operand, which it reads in place in any layout.
#pragma once

#include "kernels/shared/row_product.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

template <class P, class Index, int Parts>
struct CsrFeatures {
  template <Size Width>
  static void multiply_features(const Arguments& arguments, Size first_feature) {
    const Triplet<typename P::T, Index> csr(arguments);
    const auto operand = P::operand(arguments).at(0, first_feature);
    const auto result = P::result(arguments).at(0, first_feature);
    for (Size row = 0; row < result.rows; ++row) {
      const Size begin = csr.rows[row];
      const Size end = csr.rows[row + 1];
      multiply_row<P, false, Width>(operand, result.at(row), [&](auto visit) {
        for (Size entry = begin; entry < end; ++entry) visit(csr.values[entry], csr.columns[entry]);
      });
    }
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    constexpr Size narrow = P::k / Parts;
    const Size first = even_cut(P::k, part, Parts);
    const Size width = even_cut(P::k, part + 1, Parts) - first;
    if constexpr (P::k % Parts != 0) {
      if (width > narrow) multiply_features<narrow + 1>(arguments, first);
    }
    if constexpr (narrow != 0) {
      if (width == narrow) multiply_features<narrow>(arguments, first);
    }
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
