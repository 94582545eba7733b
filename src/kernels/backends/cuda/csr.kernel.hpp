// The kernels on plain CSR.
#pragma once

#include "kernels/backends/cuda/product.kernel.hpp"

namespace spbench::gpu {

template <class P, class Index>
struct Csr {
  const Arguments& arguments;
  const Index* offsets = array<Index>(arguments, 1);
  const Index* columns = array<Index>(arguments, 2);
  const typename P::T* values = array<typename P::T>(arguments, 3);

  __device__ typename P::Pack sum(Size first, Size end, Size stride, Size column) const {
    typename P::Pack total{};
#pragma unroll 4
    for (Size entry = first; entry < end; entry += stride)
      total.add(values[entry], P::operand(arguments, columns[entry], column));
    return total;
  }
};

/// `Teams` teams share the entries of a row. In SpMV a team is one thread.
template <class P, class Index, U32 Teams>
struct CsrRows {
  __device__ static void multiply(const Arguments& arguments) {
    const Csr<P, Index> csr{arguments};
    const Size row = thread_index() / (Teams * P::lanes);
    const U32 team = threadIdx.x / P::lanes % Teams;
    // Threads past the last row stay for the shuffles.
    const bool has_row = row < arguments.units;
    const Size first = has_row ? csr.offsets[row] : 0;
    const Size end = has_row ? csr.offsets[row + 1] : 0;
    P::for_columns([&](Size column, bool is_inside) {
      auto sum = csr.sum(first + team, is_inside ? end : 0, Teams, column);
      sum.add_across_teams(Teams);
      if (has_row && is_inside && team == 0) P::result(arguments, row, column) = sum;
    });
  }
};

/// A warp forms its tile's products side by side, and then splits into a group for each row.
template <class P, class Index>
struct MergeSpmv {
  using T = typename P::T;
  static constexpr U32 steps = spmv_tile / warp_lanes;

  __device__ static void stage(const Csr<P, Index>& csr, Size first, U32 entries, T* products) {
    const U32 lane = threadIdx.x % warp_lanes;
    Index columns[steps];
    T values[steps];
#pragma unroll
    for (U32 step = 0; step < steps; ++step) {
      const U32 i = step * warp_lanes + lane;
      columns[step] = i < entries ? csr.columns[first + i] : 0;
      values[step] = i < entries ? csr.values[first + i] : 0;
    }
#pragma unroll
    for (U32 step = 0; step < steps; ++step) {
      const bool is_inside = step * warp_lanes + lane < entries;
      values[step] *= is_inside ? P::operand(csr.arguments, columns[step], 0).at[0] : 0;
    }
#pragma unroll
    for (U32 step = 0; step < steps; ++step) products[step * warp_lanes + lane] = values[step];
    __syncwarp();
  }

  __device__ static void multiply(const Arguments& arguments) {
    const Size tile = thread_index() / warp_lanes;
    if (tile >= arguments.units) return;
    const Csr<P, Index> csr{arguments};
    const MergeCut first = array<MergeCut>(arguments, 4)[tile];
    const MergeCut last = array<MergeCut>(arguments, 4)[tile + 1];
    __shared__ T staged[block_threads / warp_lanes][spmv_tile];
    T* products = staged[threadIdx.x / warp_lanes];
    stage(csr, first.entry, static_cast<U32>(last.entry - first.entry), products);

    // The last row is unfinished, and its sum is the carry.
    const U32 lane = threadIdx.x % warp_lanes;
    U32 group = warp_lanes;
    while (group > 1 && group * (last.row - first.row + 1) > warp_lanes) group /= 2;
    const auto start = [&](Size row) {
      if (row == first.row) return U32{0};
      return static_cast<U32>((row > last.row ? last.entry : csr.offsets[row]) - first.entry);
    };
    for (Size base = first.row; base <= last.row; base += warp_lanes / group) {
      const Size row = base + lane / group;
      T sum = 0;
      for (U32 i = start(row) + lane % group, end = start(row + 1); i < end; i += group)
        sum += products[i];
      sum = add_across(sum, group);
      if (lane % group != 0 || row > last.row) continue;
      (row < last.row ? P::result(arguments, row, 0) : P::carry(arguments, tile, 0)) = {{sum}};
    }
  }
};

/// A team walks its tile of the merge path.
template <class P, class Index>
struct MergeSpmm {
  __device__ static void multiply(const Arguments& arguments) {
    const Size tile = thread_index() / P::lanes;
    if (tile >= arguments.units) return;
    const Csr<P, Index> csr{arguments};
    const MergeCut first = array<MergeCut>(arguments, 4)[tile];
    const MergeCut last = array<MergeCut>(arguments, 4)[tile + 1];
    for (Size column = P::first_column(); column < P::k; column += P::step) {
      Size entry = first.entry;
      for (Size row = first.row; row < last.row; ++row) {
        const Size end = csr.offsets[row + 1];
        P::result(arguments, row, column) = csr.sum(entry, end, 1, column);
        entry = end;
      }
      P::carry(arguments, tile, column) = csr.sum(entry, last.entry, 1, column);
    }
  }
};

}  // namespace spbench::gpu
