// Slim on a matrix in segments. `Inner` multiplies the segments, and a last phase adds up those of
// each row.
#pragma once

#include "kernels/formats/slim/windows.kernel.hpp"
#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

template <class P, class Inner, bool Streams>
class SlimSegments {
  using T = typename P::T;

  static void multiply_segments(const Arguments& arguments, int part, int parts) {
    Arguments inner = arguments;
    inner.result = scratch_after_threads<T>(arguments, parts);
    Inner::multiply(inner, part, parts);
  }

  static void add_segments(const Arguments& arguments, int part, int parts) {
    const SlimView view(arguments);
    const typename P::Operand partial_sums{scratch_after_threads<T>(arguments, parts)};
    const auto result = P::result(arguments);
    const Size end = arguments.cuts[part + 1].row;
    for (Size row = arguments.cuts[part].row; row < end; ++row) {
      for_each_strip<T, P::k>([&](auto sums, Size first) __attribute__((always_inline)) {
        for (Size i = view.segment_offsets[row]; i < view.segment_offsets[row + 1]; ++i) {
          sums.add_row(partial_sums.at(view.segments[i], first));
        }
        sums.template write<Streams>(result.at(row, first));
      });
    }
    if constexpr (Streams) finish_streaming();
  }

 public:
  static constexpr Phases phases{{reset_cursor, multiply_segments, add_segments}};
};

}  // namespace spbench::kernel
