// A pass over memory that computes nothing: the limit, and the eviction for --cold.
#pragma once

#include "kernels/backends/cuda/abi.kernel.hpp"

namespace spbench::gpu {

// NOLINTNEXTLINE(misc-definitions-in-headers): it is a whole source for NVRTC.
extern "C" __global__ void spbench_stream(const Streams streams) {
  Stretch own{};
#pragma unroll
  for (U32 i = 0; i < Streams::capacity; ++i) {
    if (i < streams.count && streams.stretches[i].first_block <= blockIdx.x)
      own = streams.stretches[i];
  }
  const Size first = (blockIdx.x - own.first_block) * block_threads * words_a_thread + threadIdx.x;
  Word words[words_a_thread]{};
#pragma unroll
  for (U32 i = 0; i < words_a_thread; ++i) {
    const Size place = first + Size{i} * block_threads;
    if (place < own.words && own.is_written) own.first[place] = {{1, 2, 3, 4}};
    if (place < own.words && !own.is_written) words[i] = own.first[place];
  }
  U32 digest = 0;
  for (const Word& word : words) {
    for (const U32 part : word.parts) digest ^= part;
  }
  if (digest == 0x9e3779b9) *streams.sink = digest;
}

}  // namespace spbench::gpu
