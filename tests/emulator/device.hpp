// What CUDA C++ takes for granted, for a kernel that the host's compiler builds.
#pragma once

// The names are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __device__
#define __global__
// Warps run one after another, and no kernel shares memory beyond its warp.
#define __shared__ static

namespace emulator {

struct Place {
  unsigned x;
};

/// Waits for the whole warp, and returns the bits that lane `source` brought.
unsigned long long exchange(unsigned mask, unsigned long long bits, unsigned source);

template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = exchange(mask, bits, source);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace emulator

extern emulator::Place threadIdx;
extern emulator::Place blockIdx;

template <class T>
T __shfl_sync(unsigned mask, T value, int source) {
  return emulator::shuffle(mask, value, static_cast<unsigned>(source) % 32);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flips) {
  return emulator::shuffle(mask, value, threadIdx.x % 32 ^ static_cast<unsigned>(flips));
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = threadIdx.x % 32;
  return emulator::shuffle(mask, value, lane < distance ? lane : lane - distance);
}

inline void __syncwarp() { emulator::exchange(0xffffffff, 0, 0); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(static_cast<unsigned>(bits)); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
