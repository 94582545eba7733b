// The textbook SDDMM on CSR, with each dot product in vectors.
#pragma once

#include "kernels/primitives/sddmm/dot.kernel.hpp"
#include "kernels/shared/dense.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

template <class P, class Index>
struct SddmmRows {
  using T = typename P::T;

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const Triplet<T, Index> csr(arguments);
    const auto* u = static_cast<const T*>(arguments.stored_operands[0]);
    const auto* v = static_cast<const T*>(arguments.operand);
    T* __restrict result = static_cast<T*>(arguments.result);
    for (Size row = arguments.cuts[part].row, end = arguments.cuts[part + 1].row; row < end;
         ++row) {
      for (Size entry = csr.rows[row], stop = csr.rows[row + 1]; entry < stop; ++entry) {
        const auto sums = dot_by_lanes<T, P::k>(u + row * P::k, v + csr.columns[entry] * P::k);
        result[entry] = times(csr.values[entry], sum_lanes<T, dot_width<T, P::k>()>(sums));
      }
    }
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
