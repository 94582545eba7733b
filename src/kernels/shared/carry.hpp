// For kernels that cut rows between parts. A part leaves its sum for the row that it does not
// finish in scratch, k values a part, and a second phase adds these carries to the result.
#pragma once

#include "kernels/shared/dense.hpp"

namespace spbench::kernel {

template <class P>
typename P::Result carry_of(const Arguments& arguments, int part) {
  return {static_cast<typename P::T*>(arguments.scratch) + static_cast<Size>(part) * P::k};
}

/// On one thread, since several parts may carry into the same row.
template <class P>
void add_carries(const Arguments& arguments, int part, int parts) {
  if (part != 0) return;
  for (int source = 0; source < parts; ++source) {
    const Size row = arguments.cuts[source + 1].row;
    if (row == arguments.result_rows) break;
    for (Size column = 0; column < P::k; ++column) {
      P::result(arguments).at(row, column).add(carry_of<P>(arguments, source).first[column]);
    }
  }
}

}  // namespace spbench::kernel
