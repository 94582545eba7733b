// COO on one thread, in the manner of TensorFlow's CPU kernel: zero the result, then add each
// entry's product to it in memory. It assumes nothing about the order of the entries.
#pragma once

#include "formats/kernel/triplet.hpp"

namespace spbench::kernel {

template <class T, class Index, Size K>
struct CooSerial {
  static void multiply(const Arguments& arguments, int /*part*/, int /*parts*/) {
    const Triplet<T, Index> coo(arguments);
    const Cut end = arguments.cuts[1];
    for (Size i = 0; i < end.row * K; ++i) coo.result[i] = 0;
    for (Size entry = 0; entry < end.position; ++entry) {
      add_scaled(coo.values[entry], coo.operand + coo.columns[entry] * K,
                 coo.result + coo.rows[entry] * K);
    }
  }

  static void add_scaled(T scale, const T* __restrict source, T* __restrict target) {
    for (Size column = 0; column < K; ++column) target[column] += scale * source[column];
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
