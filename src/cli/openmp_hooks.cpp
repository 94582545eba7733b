// Lets a ThreadClock time the threads of a plugin or a library, whose code spbench cannot change.
// GCC turns OpenMP's regions, waits and tasks into calls of the functions below. The program's own
// definitions come before the runtime's, and pass each call on to it. They are not in the library,
// since a program that links it would not expect its OpenMP to be wrapped.
#include <dlfcn.h>
#include <omp.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <utility>

#include "base/timing/thread_clock.hpp"

namespace {

using spbench::ThreadClock;
using Body = void (*)(void*);

// The runtime takes a task as a bare function, and lays out its data itself. So each function that
// the timed region makes tasks of gets a slot, and the slot's own wrapper runs in its place.
constexpr std::size_t slot_count = 64;
std::array<std::atomic<Body>, slot_count> task_slots;
ThreadClock* region_clock = nullptr;

template <std::size_t slot>
void run_timed_task(void* data) {
  region_clock->time_task([&] { task_slots[slot].load()(data); });
}

template <std::size_t... slot>
constexpr std::array<Body, slot_count> list_wrappers(std::index_sequence<slot...> /*slots*/) {
  return {run_timed_task<slot>...};
}

template <class... Rest>
void pass_tasks(void (*make)(Body, Rest...), Body body, Rest... rest) {
  if (!ThreadClock::times_this_thread() || omp_get_level() != 1) return make(body, rest...);
  constexpr auto wrappers = list_wrappers(std::make_index_sequence<slot_count>());
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    Body holder = nullptr;
    if (task_slots[slot].compare_exchange_strong(holder, body) || holder == body)
      return ThreadClock::time_wait([&] { make(wrappers[slot], rest...); });
  }
  region_clock->give_up();
  make(body, rest...);
}

template <class... Rest>
void pass_region(void (*run)(Body, void*, Rest...), Body body, void* data, Rest... rest) {
  ThreadClock* clock = ThreadClock::running();
  if (clock == nullptr) return run(body, data, rest...);
  region_clock = clock;
  for (std::atomic<Body>& slot : task_slots) slot.store(nullptr, std::memory_order_relaxed);
  const auto start = [&](const ThreadClock::Work& work) {
    const auto call = [](void* own) { (*static_cast<ThreadClock::Work*>(own))(); };
    run(call, const_cast<ThreadClock::Work*>(&work), rest...);
  };
  clock->time_region(start, [&] { body(data); });
}

void pass_barrier(void (*wait)()) {
  ThreadClock::times_this_thread() ? ThreadClock::time_barrier(wait) : wait();
}

void pass_wait(void (*wait)()) {
  ThreadClock::times_this_thread() ? ThreadClock::time_wait(wait) : wait();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): the names are GCC's.
/// `call` hands the arguments on, with the runtime's own function as `next`.
#define SPBENCH_HOOK(name, parameters, call)                                              \
  extern "C" void name parameters {                                                       \
    static auto* const next = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name)); \
    call;                                                                                 \
  }

SPBENCH_HOOK(GOMP_parallel, (Body body, void* data, unsigned threads, unsigned flags),
             pass_region(next, body, data, threads, flags))
SPBENCH_HOOK(GOMP_parallel_sections,
             (Body body, void* data, unsigned threads, unsigned count, unsigned flags),
             pass_region(next, body, data, threads, count, flags))

// A `parallel for` with constant bounds and a schedule that is not static.
#define SPBENCH_HOOK_LOOP(name)                                                           \
  SPBENCH_HOOK(name,                                                                      \
               (Body body, void* data, unsigned threads, long start, long end, long step, \
                long chunk, unsigned flags),                                              \
               pass_region(next, body, data, threads, start, end, step, chunk, flags))
SPBENCH_HOOK_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
SPBENCH_HOOK_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
SPBENCH_HOOK(GOMP_parallel_loop_maybe_nonmonotonic_runtime,
             (Body body, void* data, unsigned threads, long start, long end, long step,
              unsigned flags),
             pass_region(next, body, data, threads, start, end, step, flags))

SPBENCH_HOOK(GOMP_barrier, (), pass_barrier(next))
SPBENCH_HOOK(GOMP_loop_end, (), pass_barrier(next))
SPBENCH_HOOK(GOMP_sections_end, (), pass_barrier(next))
SPBENCH_HOOK(GOMP_taskwait, (), pass_wait(next))
SPBENCH_HOOK(GOMP_taskgroup_end, (), pass_wait(next))

SPBENCH_HOOK(GOMP_task,
             (Body body, void* data, void* copy, long size, long alignment, bool may_defer,
              unsigned flags, void** dependences, int priority, void* detach),
             pass_tasks(next, body, data, copy, size, alignment, may_defer, flags, dependences,
                        priority, detach))
#define SPBENCH_HOOK_TASKLOOP(name)                                                               \
  SPBENCH_HOOK(name,                                                                              \
               (Body body, void* data, void* copy, long size, long alignment, unsigned flags,     \
                unsigned long tasks, int priority, long start, long end, long step),              \
               pass_tasks(next, body, data, copy, size, alignment, flags, tasks, priority, start, \
                          end, step))
SPBENCH_HOOK_TASKLOOP(GOMP_taskloop)
SPBENCH_HOOK_TASKLOOP(GOMP_taskloop_ull)
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
