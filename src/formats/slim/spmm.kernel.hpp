// SpMM on slim. Vectors run along the k dense columns, so rows go one at a time. The time goes into
// fetching the operand's rows and writing the result's, so the former are prefetched when the
// operand outgrows a core's cache, and the latter are streamed when the result is large.
#pragma once

#include "formats/kernel/row_product.hpp"
#include "formats/slim/values.kernel.hpp"

namespace spbench::kernel {

template <class P, class Column, class Values, bool Streaming, bool Prefetching>
class SlimSpmm {
  static constexpr Size operand_lookahead = 48;

  template <bool InOrder>
  static void multiply_window(const SlimView& view, const SlimWindow* window,
                              typename P::Operand operand, typename P::Result result) {
    const auto* columns = static_cast<const Column*>(view.columns);
    const Values values(view);
    const U16* places = view.places + window->first_place;
    Size first = window->first_entry;
    Size row = 0;
    for (Size index = window->first_group; index < window[1].first_group; ++index) {
      const SlimGroup group = view.groups[index];
      for (const Size end = row + group.rows; row < end; ++row, first += group.length) {
        const auto target = result.at(InOrder ? row : places[row]);
        multiply_row<P, Streaming>(operand, target, [&](auto visit) {
          for (Size entry = first; entry < first + group.length; ++entry) {
            if constexpr (Prefetching)
              prefetch_row<P::k>(operand.at(columns[entry + operand_lookahead]).first);
            visit(values.template read<1>(entry), columns[entry]);
          }
        });
      }
    }
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const SlimView view(arguments);
    const SlimWindow* end = view.windows + arguments.cuts[part + 1].position;
    for (const SlimWindow* window = view.windows + arguments.cuts[part].position; window < end;
         ++window) {
      const auto operand = P::operand(arguments).at(window->base_column);
      const auto result = P::result(arguments).at(window->first_row);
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
