// A stand-in for NVIDIA's driver, NVRTC and cuSPARSE, in one library. It runs the kernels' own
// source on the CPU, so it can show wrong logic and wrong calls, but nothing of a real GPU's speed.
//
//   EMULATOR_FAILS   a driver function that fails, and leaves the context dead
//   EMULATOR_MEMORY  the bytes of device memory
#pragma once

#include <cstddef>
#include <functional>

namespace emulator {

/// What events read, in milliseconds. A launch takes 1, and a copy 1000.
inline double clock_ms = 0;

/// True if all those bytes lie in one allocation.
bool is_device_memory(const void* address, std::size_t bytes);

/// Runs `body` for each thread. False if a warp's lanes did not all reach the same shuffles.
bool run_grid(unsigned grid_size, unsigned block_size, const std::function<void()>& body);

}  // namespace emulator
