// SpMV on slim. A slice's rows are summed abreast, one in each vector lane, which needs no sum
// across lanes and no branch for each row. Leftover rows, which are mostly long, are vectorised
// along the row. A window of mixed lengths collects its results in cache and writes them in order.
// Where the columns were renumbered by popularity, a first phase copies the operand in that order.
#pragma once

#include "kernels/formats/slim/operand.kernel.hpp"
#include "kernels/formats/slim/tiers.kernel.hpp"
#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/formats/slim/windows.kernel.hpp"
#include "kernels/shared/dense.hpp"

namespace spbench::kernel {

template <class P, class Column, class Values, class Operand, class Settings>
class SlimSpmv {
  using T = typename P::T;
  using Cursor = SlimCursor<T, Column, Values, Operand, Settings::prefetches_entries>;
  using Slice = Vector<T>[Cursor::slice_vectors];
  static constexpr Size slice_rows = Cursor::slice_rows;
  static_assert(!Settings::has_tiers || sizeof(T) <= sizeof(double), "two buffers must fit");

  /// For a window of whole, aligned slices.
  template <Stores How>
  [[gnu::always_inline]] static void sum_in_order(Cursor& cursor, SlimGroup group, T* result) {
    for (Size row = 0; row < group.rows; row += slice_rows) {
      Slice sums = {};
      cursor.add_slice(sums, group.length);
      store_line<How>(result + row, sums);
    }
  }

  [[gnu::always_inline]] static void sum_groups(Cursor& cursor, const SlimView& view,
                                                const SlimWindow* window, T* result) {
    const U16* place = view.row_order + window->first_listed_row;
    for (Size index = window->first_group; index < window[1].first_group; ++index) {
      const SlimGroup group = view.groups[index];
      for (Size slices = group.rows / slice_rows; slices > 0; --slices) {
        Slice sums = {};
        cursor.add_slice(sums, group.length);
        for (const auto& sum : sums) {
#pragma GCC unroll 32
          for (int lane = 0; lane < lanes<T>; ++lane) result[*place++] = sum[lane];
        }
      }
      for (Size rows = group.rows % slice_rows; rows > 0; --rows) {
        result[*place++] = cursor.sum_row(group.length);
      }
    }
  }

  static void write_out(const T* collected, const SlimWindow* window, T* result) {
    copy_in_lines<Settings::stores>(collected, window[1].first_row - window->first_row, result);
  }

  static void multiply_window(const SlimView& view, const SlimWindow* window, const T* operand,
                              Size operand_rows, T* buffers, T* result) {
    Cursor cursor{static_cast<const Column*>(view.columns) + window->first_column,
                  Values(view.values, view.table),
                  Operand(operand + window->base_column, operand_rows - window->base_column),
                  window->first_entry};
    // Only whole cache lines can be streamed, and the array of a library's caller may start inside
    // one. Its results then go through the buffer.
    const bool writes_directly = Settings::stores != Stores::streamed || starts_line(result);
    if (window->keeps_row_order()) {
      const SlimGroup group = view.groups[window->first_group];
      if (!writes_directly) {
        sum_in_order<Stores::ordinary>(cursor, group, buffers);
        return write_out(buffers, window, result);
      }
      // A constant length removes the inner loop from the commonest shape of flattened tensor.
      if (group.length == 1) return sum_in_order<Settings::stores>(cursor, {1, group.rows}, result);
      return sum_in_order<Settings::stores>(cursor, group, result);
    }
    T* collected = buffers;
    if constexpr (Settings::has_bands) {
      for (Size index = window->first_band; index < window[1].first_band; ++index)
        cursor.sum_band(view.bands[index], collected + view.bands[index].first_row);
    }
    sum_groups(cursor, view, window, collected);
    if constexpr (Settings::has_tiers) {
      const bool is_in_lines =
          writes_directly && (window->first_row | window[1].first_row) % slice_rows == 0;
      const U16* masks = view.masks + window->first_mask;
      for (Size index = window->first_tier; index < window[1].first_tier; ++index) {
        const SlimTier tier = view.tiers[index];
        if (is_in_lines && index + 1 == window[1].first_tier)
          return sum_tier<Settings::stores>(cursor, tier, masks, collected, result);
        T* other = collected == buffers ? buffers + window_rows + slice_rows : buffers;
        sum_tier<Stores::ordinary>(cursor, tier, masks, collected, other);
        collected = other;
      }
    }
    write_out(collected, window, result);
  }

  static void reorder_operand(const Arguments& arguments, int part, int parts) {
    reset_cursor(arguments, part, parts);
    const SlimView view(arguments);
    const auto* operand = static_cast<const T*>(arguments.operand);
    T* reordered = scratch_after_threads<T>(arguments, parts);
    const Size end = even_cut(view.reordered_columns, part + 1, parts);
    for (Size i = even_cut(view.reordered_columns, part, parts); i < end; ++i) {
      reordered[i] = operand[view.column_order[i]];
    }
  }

 public:
  static void multiply(const Arguments& arguments, int part, int parts) {
    const SlimView view(arguments);
    const T* operand = Settings::reorders_columns ? scratch_after_threads<T>(arguments, parts)
                                                  : P::operand(arguments).first;
    for_each_window<Settings::steals_windows>(
        arguments, part, parts, [&](const SlimWindow* window) {
          multiply_window(view, window, operand, arguments.operand_rows,
                          window_buffers_of<T>(arguments, part),
                          static_cast<T*>(arguments.result) + window->first_row);
        });
    if constexpr (Settings::stores == Stores::streamed) finish_streaming();
  }

  static constexpr Phases phases = Settings::reorders_columns ? Phases{{reorder_operand, multiply}}
                                   : Settings::steals_windows ? Phases{{reset_cursor, multiply}}
                                                              : Phases{{multiply}};
};

}  // namespace spbench::kernel
