// ELLPACK: every row is padded to the length of the longest, so there are no row offsets and no
// loop whose count varies. The rows are stored in slices, which makes the matrix one stream.
#pragma once

#include "kernels/shared/slices.hpp"

namespace spbench::kernel {

template <class P, class Index, int Height, bool Streaming>
struct Ell {
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const auto* columns = arguments.array<Index>(0);
    const auto* values = arguments.array<typename P::T>(1);
    const Size width = *static_cast<const Size*>(arguments.facts);
    const auto operand = P::operand(arguments);
    const auto result = P::result(arguments);
    const Size end = arguments.cuts[part + 1].row;
    for (Size row = arguments.cuts[part].row; row < end; row += Height) {
      const Slice<P, Index, Height> slice{columns + row * width, values + row * width, width};
      slice.template multiply<Streaming>(operand, result.at(row), end - row);
    }
    if constexpr (Streaming) finish_streaming();
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
