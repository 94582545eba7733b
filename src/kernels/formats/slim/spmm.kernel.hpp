// SpMM on slim. Vectors run along the k dense columns, so rows go one at a time. The time goes into
// fetching the operand's rows and writing the result's, so the former are prefetched when the
// operand outgrows a core's cache, and the latter are streamed when the result is large.
#pragma once

#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/formats/slim/windows.kernel.hpp"
#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

template <class P, class Column, class Values, class Settings>
class SlimSpmm {
  using T = typename P::T;
  /// In a long row each addition would wait for the one before, so two sets of sums take turns.
  static constexpr bool has_room_for_two_sums = !splits_vectors && P::k <= 4 * lanes<T>;
  static constexpr Size long_row = 24;
  static constexpr Size operand_lookahead = 48;
  static constexpr Size result_lookahead = 2048 / (P::k * sizeof(T)) + 1;

  template <bool Streams>
  [[gnu::always_inline]] static void multiply_entries(const Column* columns, const Values& values,
                                                      Size first, Size length,
                                                      typename P::Operand operand,
                                                      typename P::Result target) {
    const auto visit_entry = [&](Size entry, auto visit) __attribute__((always_inline)) {
      if constexpr (Settings::prefetches)
        prefetch_row<P::k>(operand.at(columns[entry + operand_lookahead]).first);
      visit(values.template read<1>(entry), columns[entry]);
    };
    if constexpr (has_room_for_two_sums) {
      if (length >= long_row) {
        Sums<T, P::k> sums[2];
        const auto add = [&](Size entry, Size turn) __attribute__((always_inline)) {
          visit_entry(
              entry, [&](T value, Size column) __attribute__((always_inline)) {
                sums[turn].add_scaled(value, operand.at(column));
              });
        };
        for (Size entry = first; entry + 1 < first + length; entry += 2) {
          add(entry, 0);
          add(entry + 1, 1);
        }
        if (length % 2 != 0) add(first + length - 1, 0);
        sums[0].add(sums[1]);
        return sums[0].template write<Streams>(target);
      }
    }
    multiply_row<P, Streams>(operand, target, [&](auto visit) {
      for (Size entry = first; entry < first + length; ++entry) visit_entry(entry, visit);
    });
  }

  template <bool InOrder, Stores How>
  static void multiply_window(const SlimView& view, const SlimWindow* window,
                              typename P::Operand operand, typename P::Result result) {
    constexpr bool streams =
        How == Stores::streamed && (InOrder || P::k * sizeof(T) % slice_bytes == 0);
    // Rows that straddle cache lines cannot be streamed.
    const bool prefetches_result =
        How == Stores::prefetched ||
        (streams && P::k * sizeof(T) % slice_bytes == 0 && !starts_line(result.first));
    const auto* columns = static_cast<const Column*>(view.columns);
    const Values values(view.values, view.table);
    const U16* row_order = view.row_order + window->first_listed_row;
    const auto target_of = [=](Size place) {
      return result.at(InOrder ? place : row_order[place]);
    };
    Size first = window->first_entry;
    const Size rows = window[1].first_row - window->first_row;
    Size row = 0;
    const auto multiply_rows = [&](Size count, Size length) __attribute__((always_inline)) {
      for (const Size end = row + count; row < end; ++row, first += length) {
        if (prefetches_result && row + result_lookahead < rows)
          prefetch_row<P::k>(target_of(row + result_lookahead).first);
        multiply_entries<streams>(columns, values, first, length, operand, target_of(row));
      }
    };
    for (Size index = window->first_group; index < window[1].first_group; ++index) {
      const SlimGroup group = view.groups[index];
      if (group.length == 1) {
        // A constant length removes the inner loop from the commonest shape of flattened tensor.
        multiply_rows(group.rows, 1);
      } else {
        multiply_rows(group.rows, group.length);
      }
    }
  }

  template <Stores How>
  static void multiply_in_any_order(const SlimView& view, const SlimWindow* window,
                                    typename P::Operand operand, typename P::Result result) {
    if (window->keeps_row_order()) return multiply_window<true, How>(view, window, operand, result);
    multiply_window<false, How>(view, window, operand, result);
  }

 public:
  static void multiply(const Arguments& arguments, int part, int parts) {
    const SlimView view(arguments);
    for_each_window<Settings::steals_windows>(
        arguments, part, parts, [&](const SlimWindow* window) {
          const auto operand = P::operand(arguments).at(window->base_column);
          const auto result = P::result(arguments).at(window->first_row);
          if constexpr (Settings::collects_unaligned_rows) {
            if (!starts_line(result.first)) {
              T* collected = scratch_after_threads<T>(arguments, parts) +
                             static_cast<Size>(part) * spmm_window_rows * P::k;
              multiply_in_any_order<Stores::ordinary>(view, window, operand, {collected});
              return copy_in_lines<Settings::stores>(
                  collected, (window[1].first_row - window->first_row) * P::k, result.first);
            }
          }
          multiply_in_any_order<Settings::stores>(view, window, operand, result);
        });
    if constexpr (Settings::stores == Stores::streamed) finish_streaming();
  }

  static constexpr Phases phases =
      Settings::steals_windows ? Phases{{reset_cursor, multiply}} : Phases{{multiply}};
};

}  // namespace spbench::kernel
