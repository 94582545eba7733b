// slim on a GPU. The entries keep CSR's order, with the narrowest exact columns and values, and are
// cut into tiles of about equal size, so neither short rows nor long ones leave lanes idle.
#pragma once

#include "kernels/backends/cuda/product.kernel.hpp"

namespace spbench::gpu {

template <class T>
struct ConstantValues {
  __device__ static T read(const Arguments& arguments, Size /*entry*/) {
    return *array<T>(arguments, 4);
  }
};

template <class T, class Stored>
struct PlainValues {
  __device__ static T read(const Arguments& arguments, Size entry) {
    return static_cast<T>(array<Stored>(arguments, 3)[entry]);
  }
};

template <class T, class Code>
struct TabledValues {
  __device__ static T read(const Arguments& arguments, Size entry) {
    return array<T>(arguments, 4)[array<Code>(arguments, 3)[entry]];
  }
};

/// With `ListsRows` some rows are empty: the host has cleared the result, and the others are
/// listed.
template <class P, class Column, class Values, bool ListsRows>
struct Slim {
  using T = typename P::T;
  using Pack = typename P::Pack;

  __device__ static Pack& result(const Arguments& arguments, Size row, Size column) {
    return P::result(arguments, ListsRows ? array<Size>(arguments, 5)[row] : row, column);
  }

  /// Starts all the loads before any is waited for. Entries past the tile repeat its last one.
  template <U32 Count, class Tile>
  __device__ static void load(const Arguments& arguments, const Tile& tile, U32 first, U32 stride,
                              Size column, T (&values)[Count], Pack (&factors)[Count]) {
    Column offsets[Count];
#pragma unroll
    for (U32 step = 0; step < Count; ++step) {
      const U32 i = first + step * stride;
      const Size entry = tile.first_entry + (i < tile.entries ? i : tile.entries - 1);
      offsets[step] = array<Column>(arguments, 2)[entry];
      values[step] = Values::read(arguments, entry);
    }
#pragma unroll
    for (U32 step = 0; step < Count; ++step)
      factors[step] = P::operand(arguments, tile.base_column + offsets[step], column);
  }

  /// Gives each lane the sum of its row so far, in as few steps as the longest row here needs.
  __device__ static T scan_rows(T sum, U32 ends, U32 lane) {
    const U32 ends_before = ends & ((1U << lane) - 1);
    const U32 row_start = warp_lanes - static_cast<U32>(__clz(static_cast<int>(ends_before)));
    // A bit is set where `offset` lanes in a row all continue into the next.
    U32 runs = ~ends & (all_lanes >> 1);
    for (U32 offset = 1; runs != 0; runs &= runs << offset, offset *= 2) {
      const T earlier = __shfl_up_sync(all_lanes, sum, offset);
      if (row_start + offset <= lane) sum += earlier;
    }
    return sum;
  }

  /// A warp takes 32 entries at a step. Every branch goes one way for the whole warp.
  __device__ static void multiply_vector(const Arguments& arguments) {
    constexpr U32 steps = spmv_tile / warp_lanes;
    const Size index = thread_index() / warp_lanes;
    if (index >= arguments.units) return;
    const auto tile = array<SlimTile<spmv_tile>>(arguments, 1)[index];
    const U32 lane = threadIdx.x % warp_lanes;
    T values[steps];
    Pack factors[steps];
    load(arguments, tile, lane, warp_lanes, 0, values, factors);

    // The unfinished row's sum is `carried`, which all lanes share, plus each lane's `spread`.
    T carried = 0;
    T spread = 0;
    bool is_spread = false;
    Size row = tile.first_row;
#pragma unroll
    for (U32 step = 0; step < steps; ++step) {
      const bool is_inside = step * warp_lanes + lane < tile.entries;
      const T product = is_inside ? values[step] * factors[step].at[0] : 0;
      const U32 ends = tile.ends[step];
      if (ends == 0) {
        spread += product;
        is_spread = true;
        continue;
      }
      if (is_spread) carried += add_across(spread, warp_lanes);
      spread = 0;
      is_spread = false;
      const T sum = scan_rows(lane == 0 ? carried + product : product, ends, lane);
      const auto rows_before = static_cast<U32>(__popc(ends & ((1U << lane) - 1)));
      if ((ends >> lane & 1) != 0) result(arguments, row + rows_before, 0) = {{sum}};
      row += static_cast<U32>(__popc(ends));
      carried = ends >> 31 != 0 ? 0 : __shfl_sync(all_lanes, sum, warp_lanes - 1);
    }
    if (tile.is_cut == 0) return;
    carried += add_across(spread, warp_lanes);
    if (lane == 0) P::carry(arguments, index, 0) = {{carried}};
  }

  /// A team takes the entries one after another.
  __device__ static void multiply_matrix(const Arguments& arguments) {
    constexpr U32 batch = 8;
    const Size index = thread_index() / P::lanes;
    if (index >= arguments.units) return;
    const auto tile = array<SlimTile<spmm_tile>>(arguments, 1)[index];
    static_assert(spmm_tile == 64);
    for (Size column = P::first_column(); column < P::k; column += P::step) {
      U64 ends = U64{tile.ends[1]} << 32 | tile.ends[0];
      Size row = tile.first_row;
      Pack sum{};
      for (U32 first = 0; first < tile.entries; first += batch, ends >>= batch) {
        T values[batch];
        Pack factors[batch];
        load(arguments, tile, first, 1, column, values, factors);
        // A cut tile is full, so what lies past the end of any other is never stored.
#pragma unroll
        for (U32 i = 0; i < batch; ++i) {
          sum.add(values[i], factors[i]);
          if ((ends >> i & 1) == 0) continue;
          result(arguments, row++, column) = sum;
          sum = {};
        }
      }
      if (tile.is_cut != 0) P::carry(arguments, index, column) = sum;
    }
  }

  __device__ static void multiply(const Arguments& arguments) {
    if constexpr (P::k == 1) {
      multiply_vector(arguments);
    } else {
      multiply_matrix(arguments);
    }
  }
};

}  // namespace spbench::gpu
