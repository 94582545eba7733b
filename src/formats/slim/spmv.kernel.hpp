// SpMV on slim. A slice's rows are summed abreast, one in each vector lane, which needs no sum
// across lanes and no branch for each row. Leftover rows, which are mostly long, are vectorised
// along the row. A window of mixed lengths collects its results in cache and writes them in order.
// Where the columns were renumbered by popularity, a first phase copies the operand in that order.
#pragma once

#include "formats/slim/values.kernel.hpp"
#include "formats/slim/windows.kernel.hpp"
#include "kernel/dense.hpp"

namespace spbench::kernel {

template <class P, class Column, class Values, class Settings>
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
      if constexpr (Settings::prefetches) {
        for (Size lane = 0; lane < Width; ++lane)
          prefetch_far(operand + columns[operand_lookahead + lane]);
      }
      const auto products =
          times(values.template read<Width>(entry), gather<T, Width>(operand, columns));
      entry += Width;
      columns += Width;
      return products;
    }

    /// The hardware prefetcher loses these streams among the operand's scattered reads.
    [[gnu::always_inline]] void prefetch_entries() const {
      __builtin_prefetch(columns + slim_lookahead);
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

    /// The lanes' columns are adjacent, so the operand is loaded and not gathered.
    [[gnu::always_inline]] void sum_band(SlimBand band, T* result) {
      for (Size row = 0; row < band.rows; row += slice_rows) {
        Vector<T> sums[slice_vectors] = {};
        for (Size step = 0; step < band.length; ++step) {
          values.prefetch(entry + slim_lookahead);
          for (Size i = 0; i < slice_vectors; ++i, entry += width) {
            sums[i] += times(values.template read<width>(entry),
                             load<Vector<T>>(operand + columns[step] + row + i * width));
          }
        }
        for (Size i = 0; i < slice_vectors; ++i) store<false>(result + row + i * width, sums[i]);
      }
      columns += band.length;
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

  /// For a window of whole, aligned slices.
  [[gnu::always_inline]] static void multiply_in_order(Cursor cursor, SlimGroup group, T* result) {
    for (Size row = 0; row < group.rows; row += slice_rows) {
      cursor.sum_slice(group.length, [&](Size i, const Vector<T>& sums) {
        store<Settings::streams>(result + row + i, sums);
      });
    }
  }

  static void multiply_grouped(Cursor cursor, const SlimView& view, const SlimWindow* window,
                               T* result) {
    if constexpr (Settings::has_bands) {
      for (Size index = window->first_band; index < window[1].first_band; ++index) {
        cursor.sum_band(view.bands[index], result + view.bands[index].first_row);
      }
    }
    const U16* place = view.row_order + window->first_listed_row;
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
    const Cursor cursor{static_cast<const Column*>(view.columns) + window->first_column,
                        Values(view.values, view.table), operand + window->base_column,
                        window->first_entry};
    if (window->keeps_row_order()) {
      const SlimGroup group = view.groups[window->first_group];
      // A constant length removes the inner loop from the commonest shape of flattened tensor.
      if (group.length == 1) return multiply_in_order(cursor, {1, group.rows}, result);
      return multiply_in_order(cursor, group, result);
    }
    alignas(slice_bytes) T collected[window_rows];
    multiply_grouped(cursor, view, window, collected);
    const Size rows = window[1].first_row - window->first_row;
    Size row = 0;
    for (; window->first_row % slice_rows == 0 && row + width <= rows; row += width) {
      store<Settings::streams>(result + row, load<Vector<T>>(collected + row));
    }
    for (; row < rows; ++row) result[row] = collected[row];
  }

  static void reorder_operand(const Arguments& arguments, int part, int parts) {
    reset_cursor(arguments, part, parts);
    const SlimView view(arguments);
    const auto* operand = static_cast<const T*>(arguments.operand);
    T* reordered = scratch_after_cursors<T>(arguments, parts);
    const Size end = even_cut(view.reordered_columns, part + 1, parts);
    for (Size i = even_cut(view.reordered_columns, part, parts); i < end; ++i) {
      reordered[i] = operand[view.column_order[i]];
    }
  }

 public:
  static void multiply(const Arguments& arguments, int part, int parts) {
    const SlimView view(arguments);
    const T* operand = Settings::reorders_columns ? scratch_after_cursors<T>(arguments, parts)
                                                  : P::operand(arguments).first;
    for_each_window<Settings::steals_windows>(
        arguments, part, parts, [&](const SlimWindow* window) {
          multiply_window(view, window, operand,
                          static_cast<T*>(arguments.result) + window->first_row);
        });
    if constexpr (Settings::streams) finish_streaming();
  }

  static constexpr Phases phases = Settings::reorders_columns ? Phases{{reorder_operand, multiply}}
                                   : Settings::steals_windows ? Phases{{reset_cursor, multiply}}
                                                              : Phases{{multiply}};
};

}  // namespace spbench::kernel
