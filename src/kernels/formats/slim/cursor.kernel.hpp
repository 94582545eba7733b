// Reads a window's entries from first to last, for SpMV, and sums them in each of slim's orders.
#pragma once

#include "kernels/formats/slim/layout.kernel.hpp"
#include "kernels/shared/shuffle.hpp"

namespace spbench::kernel {

template <class T, class Column, class Values, class Operand, bool PrefetchesEntries>
struct SlimCursor {
  static constexpr int width = lanes<T>;
  static constexpr Size slice_rows = slice_bytes / sizeof(T);
  static constexpr Size slice_vectors = slice_bytes / vector_bytes;

  const Column* columns;
  Values values;
  Operand operand;
  Size entry;

  template <int Width>
  [[gnu::always_inline]] Vector<T, Width> next_products() {
    const auto products =
        times(values.template read<Width>(entry), operand.template read<Width>(columns));
    entry += Width;
    columns += Width;
    return products;
  }

  /// The hardware prefetcher loses these streams among the operand's scattered reads.
  [[gnu::always_inline]] void prefetch_entries() const {
    if constexpr (PrefetchesEntries) {
      __builtin_prefetch(columns + slim_lookahead);
      values.prefetch(entry + slim_lookahead);
    }
  }

  /// Adds `length` entries to each of a slice's rows, one row in each lane. If the slice has fewer
  /// rows than lanes, the idle lanes sum entries that are not theirs.
  [[gnu::always_inline]] void add_slice(Vector<T> (&sums)[slice_vectors], Size length,
                                        Size rows = slice_rows) {
    for (Size step = 0; step < length; ++step) {
      prefetch_entries();
      for (auto& sum : sums) sum += next_products<width>();
      entry -= slice_rows - rows;
      columns -= slice_rows - rows;
    }
  }

  /// The lanes' columns are adjacent, so the operand is loaded and not gathered.
  [[gnu::always_inline]] void sum_band(SlimBand band, T* result) {
    for (Size row = 0; row < band.rows; row += slice_rows) {
      Vector<T> sums[slice_vectors] = {};
      for (Size step = 0; step < band.length; ++step) {
        values.prefetch(entry + slim_lookahead);
        for (Size i = 0; i < slice_vectors; ++i, entry += width) {
          sums[i] += times(values.template read<width>(entry),
                           load<Vector<T>>(operand.first + columns[step] + row + i * width));
        }
      }
      for (Size i = 0; i < slice_vectors; ++i) store<false>(result + row + i * width, sums[i]);
    }
    columns += band.length;
  }

  /// Vectorised along the row.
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

}  // namespace spbench::kernel
