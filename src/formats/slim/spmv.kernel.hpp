// SpMV on slim. A slice's rows are summed abreast, one in each vector lane, which needs no sum
// across lanes and no branch for each row. Leftover rows, which are mostly long, are vectorised
// along the row. A window of mixed lengths collects its results in cache and writes them in order.
// Where the columns were renumbered by popularity, a first phase copies the operand in that order.
#pragma once

#include "formats/kernel/dense.hpp"
#include "formats/slim/values.kernel.hpp"

namespace spbench::kernel {

template <class P, class Column, class Values, bool Streaming, bool Prefetching, bool Reordered>
class SlimSpmv {
  using T = typename P::T;
  static constexpr int width = lanes<T>;
  static constexpr Size slice_rows = slice_bytes / sizeof(T);
  static constexpr Size slice_vectors = slice_bytes / vector_bytes;
  static constexpr Size operand_lookahead = 128;

  /// Reads a window's entries from first to last.
  struct Cursor {
    const Column* columns;
    Values values;
    const T* operand;
    Size entry;

    template <int Width>
    [[gnu::always_inline]] Vector<T, Width> next_products() {
      const Size first = entry;
      entry += Width;
      if constexpr (Prefetching) {
        for (Size lane = 0; lane < Width; ++lane)
          prefetch_far(operand + columns[first + operand_lookahead + lane]);
      }
      return times(values.template read<Width>(first), gather<T, Width>(operand, columns + first));
    }

    /// The hardware prefetcher loses these streams among the operand's scattered reads.
    [[gnu::always_inline]] void prefetch_entries() const {
      __builtin_prefetch(columns + entry + slim_lookahead);
      values.prefetch(entry + slim_lookahead);
    }

    /// Calls `take(i, sums)` with the sums of the slice's rows from i on.
    template <class Take>
    [[gnu::always_inline]] void sum_slice(Size length, Take take) {
      Vector<T> sums[slice_vectors] = {};
      for (Size step = 0; step < length; ++step) {
        prefetch_entries();
        for (auto& sum : sums) sum += next_products<width>();
      }
      for (Size i = 0; i < slice_vectors; ++i) take(i * width, sums[i]);
    }

    [[gnu::always_inline]] T sum_row(Size length) {
      Vector<T> sums[2] = {};
      for (Size steps = length / (2 * width); steps > 0; --steps) {
        prefetch_entries();
        for (auto& sum : sums) sum += next_products<width>();
      }
      T sum = sum_lanes<T, width>(sums[0] + sums[1]);
      sum += sum_tail<width>(length);
      return sum;
    }

    template <int Width>
    [[gnu::always_inline]] T sum_tail(Size length) {
      T sum = (length & Width) != 0 ? sum_lanes<T, Width>(next_products<Width>()) : T{};
      if constexpr (Width > 1) sum += sum_tail<Width / 2>(length);
      return sum;
    }
  };

  template <bool Aligned>
  [[gnu::always_inline]] static void multiply_in_order(Cursor cursor, SlimGroup group, T* result) {
    Size row = 0;
    for (; row + slice_rows <= group.rows; row += slice_rows) {
      cursor.sum_slice(group.length, [&](Size i, const Vector<T>& sums) {
        store<Streaming && Aligned>(result + row + i, sums);
      });
    }
    for (; row < group.rows; ++row) result[row] = cursor.sum_row(group.length);
  }

  static void multiply_grouped(Cursor cursor, const SlimView& view, const SlimWindow* window,
                               T* result) {
    const U16* place = view.places + window->first_place;
    for (Size index = window->first_group; index < window[1].first_group; ++index) {
      const SlimGroup group = view.groups[index];
      for (Size slices = group.rows / slice_rows; slices > 0; --slices, place += slice_rows) {
        cursor.sum_slice(group.length, [&](Size i, const Vector<T>& sums) {
#pragma GCC unroll 32
          for (int lane = 0; lane < width; ++lane) result[(place + i)[lane]] = sums[lane];
        });
      }
      for (Size rows = group.rows % slice_rows; rows > 0; --rows) {
        result[*place++] = cursor.sum_row(group.length);
      }
    }
  }

  static void multiply_window(const SlimView& view, const SlimWindow* window, const T* operand,
                              T* result) {
    const Cursor cursor{static_cast<const Column*>(view.columns), Values(view),
                        operand + window->base_column, window->first_entry};
    const Size rows = window[1].first_row - window->first_row;
    const bool aligned = window->first_row % slice_rows == 0;
    if (window->first_place != window[1].first_place) {
      alignas(slice_bytes) T collected[window_rows];
      multiply_grouped(cursor, view, window, collected);
      Size row = 0;
      for (; aligned && row + width <= rows; row += width) {
        store<Streaming>(result + row, load<Vector<T>>(collected + row));
      }
      for (; row < rows; ++row) result[row] = collected[row];
      return;
    }
    const SlimGroup group = view.groups[window->first_group];
    if (!aligned) {
      multiply_in_order<false>(cursor, group, result);
    } else if (group.length == 1) {
      // A constant length removes the inner loop from the commonest shape of flattened tensor.
      multiply_in_order<true>(cursor, {1, group.rows}, result);
    } else {
      multiply_in_order<true>(cursor, group, result);
    }
  }

  static void reorder_operand(const Arguments& arguments, int part, int parts) {
    const SlimView view(arguments);
    const auto start = [&](int i) { return even_cut(view.reordered_columns, i, parts); };
    const auto* operand = static_cast<const T*>(arguments.operand);
    for (Size i = start(part), end = start(part + 1); i < end; ++i) {
      static_cast<T*>(arguments.scratch)[i] = operand[view.column_order[i]];
    }
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const SlimView view(arguments);
    const auto* operand = static_cast<const T*>(Reordered ? arguments.scratch : arguments.operand);
    const SlimWindow* end = view.windows + arguments.cuts[part + 1].position;
    for (const SlimWindow* window = view.windows + arguments.cuts[part].position; window < end;
         ++window) {
      multiply_window(view, window, operand, static_cast<T*>(arguments.result) + window->first_row);
    }
    if constexpr (Streaming) finish_streaming();
  }

 public:
  static constexpr Phases phases =
      Reordered ? Phases{{reorder_operand, multiply}} : Phases{{multiply}};
};

}  // namespace spbench::kernel
