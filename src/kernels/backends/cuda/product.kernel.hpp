// What the GPU's kernels share. None of them synchronises beyond a warp or uses an atomic, so every
// call gives the same bits.
#pragma once

#include "kernels/backends/cuda/abi.kernel.hpp"

namespace spbench::gpu {

inline constexpr U32 all_lanes = 0xffffffff;

__device__ inline Size thread_index() { return Size{blockIdx.x} * block_threads + threadIdx.x; }

template <class Element>
__device__ const Element* array(const Arguments& arguments, int position) {
  return static_cast<const Element*>(arguments.arrays[position]);
}

/// Each group of `lanes` lanes adds up its values that are `stride` apart. The whole warp calls it.
template <class T>
__device__ T add_across(T value, U32 lanes, U32 stride = 1) {
  for (U32 offset = lanes / 2; offset >= stride; offset /= 2)
    value += __shfl_xor_sync(all_lanes, value, static_cast<int>(offset));
  return value;
}

/// A team of `Lanes` neighbouring threads covers a dense row, each with `Width` elements at a time.
template <class Element, Size K, U32 Width, U32 Lanes, bool ResultByColumns, bool OperandByColumns>
struct Product {
  using T = Element;
  static constexpr Size k = K;
  static constexpr U32 lanes = Lanes;
  static constexpr Size step = Size{Width} * Lanes;

  struct alignas(Width * sizeof(T)) Pack {
    T at[Width];

    __device__ void add(T factor, const Pack& other) {
      for (U32 i = 0; i < Width; ++i) at[i] += factor * other.at[i];
    }
    __device__ void add_across_teams(U32 teams) {
      for (T& element : at) element = add_across(element, teams * Lanes, Lanes);
    }
  };

  __device__ static Size first_column() { return Size{threadIdx.x % Lanes} * Width; }

  /// Calls `body(column, is_inside)` equally often in every lane.
  template <class Body>
  __device__ static void for_columns(Body body) {
    for (Size first = 0; first < K; first += step)
      body(first + first_column(), K % step == 0 || first + first_column() < K);
  }

  __device__ static Pack operand(const Arguments& arguments, Size row, Size column) {
    const Size place = OperandByColumns ? column * arguments.operand_rows + row : row * K + column;
    return static_cast<const Pack*>(arguments.operand)[place / Width];
  }
  __device__ static Pack& result(const Arguments& arguments, Size row, Size column) {
    const Size place = ResultByColumns ? column * arguments.result_rows + row : row * K + column;
    return static_cast<Pack*>(arguments.result)[place / Width];
  }
  __device__ static Pack& carry(const Arguments& arguments, Size tile, Size column) {
    return static_cast<Pack*>(arguments.carries)[(tile * K + column) / Width];
  }
};

/// The second launch, if there are cut rows. A warp takes each.
template <class P>
__device__ void add_carries(const Arguments& arguments) {
  constexpr U32 teams = warp_lanes / P::lanes;
  constexpr U32 batch = 8;  // Loads in flight, since the longest row decides the time.
  const Size index = thread_index() / warp_lanes;
  if (index >= arguments.cut_rows) return;
  const CutRow cut = array<CutRow>(arguments, 0)[index];
  const U32 team = threadIdx.x % warp_lanes / P::lanes;
  P::for_columns([&](Size column, bool is_inside) {
    typename P::Pack sum{};
    for (Size first = cut.first_tile + team; is_inside && first < cut.last_tile;
         first += Size{batch} * teams) {
      typename P::Pack carries[batch]{};
#pragma unroll
      for (U32 i = 0; i < batch; ++i) {
        const Size tile = first + Size{i} * teams;
        if (tile < cut.last_tile) carries[i] = P::carry(arguments, tile, column);
      }
      for (const auto& carry : carries) sum.add(1, carry);
    }
    sum.add_across_teams(teams);
    if (is_inside && team == 0) P::result(arguments, cut.row, column).add(1, sum);
  });
}

}  // namespace spbench::gpu
