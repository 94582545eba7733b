// For kernels that cut rows between parts. A part leaves its sum for the row that it does not
// finish in scratch, k values a part, and a second phase adds these carries to the result.
#pragma once

#include "formats/kernel/abi.hpp"

namespace spbench::kernel {

template <class T, Size K>
T* carry_of(const Arguments& arguments, int part) {
  return static_cast<T*>(arguments.scratch) + static_cast<Size>(part) * K;
}

/// On one thread, since several parts may carry into the same row.
template <class T, Size K>
void add_carries(const Arguments& arguments, int part, int parts) {
  if (part != 0) return;
  const Size rows = arguments.cuts[parts].row;
  for (int source = 0; source < parts && arguments.cuts[source + 1].row < rows; ++source) {
    T* row = static_cast<T*>(arguments.result) + arguments.cuts[source + 1].row * K;
    const T* carry = carry_of<T, K>(arguments, source);
    for (Size column = 0; column < K; ++column) row[column] += carry[column];
  }
}

}  // namespace spbench::kernel
