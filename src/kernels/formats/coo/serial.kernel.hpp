// COO on one thread, in the manner of TensorFlow's CPU kernel: zero the result, then add each
// entry's product to it in memory. It assumes nothing about the order of the entries.
#pragma once

#include "kernels/shared/row_product.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::kernel {

template <class P, class Index>
struct CooSerial {
  static void multiply(const Arguments& arguments, int /*part*/, int /*parts*/) {
    const Triplet<typename P::T, Index> coo(arguments);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Cut end = arguments.cuts[1];
    zero_rows<P>(result, 0, end.row);
    for (Size entry = 0; entry < end.position; ++entry) {
      add_scaled_row<P>(coo.values[entry], operand.at(coo.columns[entry]),
                        result.at(coo.rows[entry]));
    }
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
