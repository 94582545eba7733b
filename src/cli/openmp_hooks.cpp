// Lets a ThreadClock time the threads of a plugin or a library, whose code spbench cannot change.
// GCC turns OpenMP's regions and barriers into calls of the functions below. The program's own
// definitions come before the runtime's, and pass each call on to it. They are not in the library,
// since a program that links it would not expect its OpenMP to be wrapped.
#include <dlfcn.h>

#include "timing/thread_clock.hpp"

namespace {

using spbench::ThreadClock;

template <class Function>
Function* in_openmp_runtime(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): GCC has chosen the names.
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
  static auto* const run_region = in_openmp_runtime<decltype(GOMP_parallel)>("GOMP_parallel");
  ThreadClock* clock = ThreadClock::running();
  if (clock == nullptr) return run_region(body, data, threads, flags);
  const auto start = [&](const ThreadClock::Work& work) {
    const auto call = [](void* own) { (*static_cast<ThreadClock::Work*>(own))(); };
    run_region(call, const_cast<ThreadClock::Work*>(&work), threads, flags);
  };
  clock->time_region(start, [&] { body(data); });
}

extern "C" void GOMP_barrier() {
  static auto* const wait = in_openmp_runtime<void()>("GOMP_barrier");
  ThreadClock::time_barrier(wait);
}

// It ends a loop with a dynamic schedule, and waits as a barrier does.
extern "C" void GOMP_loop_end() {
  static auto* const wait = in_openmp_runtime<void()>("GOMP_loop_end");
  ThreadClock::time_barrier(wait);
}
// NOLINTEND(readability-identifier-naming)
