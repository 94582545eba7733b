// SpMM on slim. Vectors run along the k dense columns, so rows go one at a time. The time goes into
// fetching the operand's rows and writing the result's, so the former are prefetched when the
// operand outgrows a core's cache, and the latter are streamed when the result is large.
#pragma once

#include "formats/kernel/row_product.hpp"
#include "formats/slim/values.kernel.hpp"

namespace spbench::kernel {

template <class T, class Column, class Values, Size K, bool Streaming, bool Prefetching>
class SlimSpmm {
  static constexpr Size operand_lookahead = 48;

  [[gnu::always_inline]] static void prefetch_row(const T* row) {
    // The hardware picks up a longer row by itself.
    constexpr Size line = 64 / sizeof(T);
    constexpr Size reach = K < 4 * line ? K : 4 * line;
    for (Size i = 0; i < reach; i += line) prefetch_far(row + i);
  }

  template <bool InOrder>
  static void multiply_window(const SlimView& view, const SlimWindow* window, const T* operand,
                              T* result) {
    const auto* columns = static_cast<const Column*>(view.columns);
    const Values values(view);
    const U16* places = view.places + window->first_place;
    Size first = window->first_entry;
    Size row = 0;
    for (Size index = window->first_group; index < window[1].first_group; ++index) {
      const SlimGroup group = view.groups[index];
      for (const Size end = row + group.rows; row < end; ++row, first += group.length) {
        T* target = result + (InOrder ? row : places[row]) * K;
        multiply_row<T, K, Streaming>(operand, target, [&](auto visit) {
          for (Size entry = first; entry < first + group.length; ++entry) {
            if constexpr (Prefetching)
              prefetch_row(operand + columns[entry + operand_lookahead] * K);
            visit(values.template read<1>(entry), columns[entry]);
          }
        });
      }
    }
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const SlimView& view = *static_cast<const SlimView*>(arguments.matrix);
    const SlimWindow* end = view.windows + arguments.cuts[part + 1].position;
    for (const SlimWindow* window = view.windows + arguments.cuts[part].position; window < end;
         ++window) {
      const T* operand = static_cast<const T*>(arguments.operand) + window->base_column * K;
      T* result = static_cast<T*>(arguments.result) + window->first_row * K;
      if (window->first_place == window[1].first_place) {
        multiply_window<true>(view, window, operand, result);
      } else {
        multiply_window<false>(view, window, operand, result);
      }
    }
    if constexpr (Streaming) finish_streaming();
  }

 public:
  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
