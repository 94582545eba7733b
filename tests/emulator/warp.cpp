// A lane is a fibre, which runs until it ends or needs the rest of its warp.
#include <ucontext.h>

#include <array>
#include <vector>

#include "emulator/device.hpp"
#include "emulator/emulator.hpp"

emulator::Place threadIdx;  // NOLINT(readability-identifier-naming)
emulator::Place blockIdx;   // NOLINT(readability-identifier-naming)

namespace emulator {
namespace {

constexpr unsigned lanes = 32;

struct Lane {
  ucontext_t context{};
  std::vector<char> stack = std::vector<char>(1 << 15);
  bool is_waiting = false;
  unsigned long long brought = 0;
  unsigned long long shared = 0;
};

std::array<Lane, lanes> warp;
ucontext_t scheduler;
const std::function<void()>* kernel = nullptr;

void start(Lane& lane) {
  getcontext(&lane.context);
  lane.context.uc_stack = {lane.stack.data(), 0, lane.stack.size()};
  lane.context.uc_link = &scheduler;
  makecontext(
      &lane.context, [] { (*kernel)(); }, 0);
}

// Every other warp runs its lanes backwards, so that a missing __syncwarp shows in either
// direction.
bool run_warp(unsigned first_thread) {
  for (Lane& lane : warp) start(lane);
  for (;;) {
    unsigned waiting = 0;
    for (unsigned turn = 0; turn < lanes; ++turn) {
      const unsigned i = first_thread / lanes % 2 == 0 ? turn : lanes - 1 - turn;
      threadIdx.x = first_thread + i;
      warp[i].is_waiting = false;
      swapcontext(&scheduler, &warp[i].context);
      waiting += warp[i].is_waiting ? 1U : 0U;
    }
    if (waiting < lanes) return waiting == 0;
    for (Lane& lane : warp) lane.shared = lane.brought;
  }
}

}  // namespace

unsigned long long exchange(unsigned mask, unsigned long long bits, unsigned source) {
  if (mask != 0xffffffff || source >= lanes) __builtin_trap();
  Lane& lane = warp[threadIdx.x % lanes];
  lane.brought = bits;
  lane.is_waiting = true;
  swapcontext(&lane.context, &scheduler);
  return warp[source].shared;
}

bool run_grid(unsigned grid_size, unsigned block_size, const std::function<void()>& body) {
  kernel = &body;
  for (blockIdx.x = 0; blockIdx.x < grid_size; ++blockIdx.x) {
    for (unsigned first = 0; first < block_size; first += lanes) {
      if (!run_warp(first)) return false;
    }
  }
  return true;
}

}  // namespace emulator
