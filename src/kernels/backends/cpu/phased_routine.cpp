#include "kernels/backends/cpu/phased_routine.hpp"

#include "base/system/on_threads.hpp"
#include "base/timing/thread_clock.hpp"
#include "kernels/formats/kernel_source.hpp"

namespace spbench {
namespace {

class PhasedRoutine : public Routine {
 public:
  PhasedRoutine(const kernel::Phases& phases, int threads, std::optional<Module> module)
      : phases_(phases), threads_(threads), module_(std::move(module)) {
    if (module_) compile_cached = module_->cached();
  }

  void call(const kernel::Arguments& arguments) override {
    if (ThreadClock* clock = ThreadClock::running()) return call_timed(arguments, *clock);
    on_threads(threads_, [&](int thread) { run_phases(arguments, thread, wait_for_team); });
  }

 private:
  static void wait_for_team() {
#pragma omp barrier
  }

  void call_timed(const kernel::Arguments& arguments, ThreadClock& clock) const {
    const auto start = [&](const ThreadClock::Work& work) {
      on_threads(threads_, [&](int /*thread*/) { work(); });
    };
    clock.time_region(start, [&] {
      run_phases(arguments, omp_get_thread_num(), [] { ThreadClock::time_barrier(wait_for_team); });
    });
  }

  template <class Wait>
  void run_phases(const kernel::Arguments& arguments, int thread, Wait wait) const {
    // Inside its own parallel region, the library's caller may get fewer threads than parts.
    const int granted = threads_ == 1 ? 1 : omp_get_num_threads();
    for (int i = 0; i < kernel::Phases::capacity && phases_.list[i] != nullptr; ++i) {
      if (i > 0 && granted > 1) wait();
      for (int part = thread; part < threads_; part += granted)
        phases_.list[i](arguments, part, threads_);
    }
  }

  kernel::Phases phases_;
  int threads_;
  std::optional<Module> module_;
};

}  // namespace

std::unique_ptr<Routine> phased_routine(const kernel::Phases& phases, int threads) {
  return std::make_unique<PhasedRoutine>(phases, threads, std::nullopt);
}

std::unique_ptr<Routine> phased_routine(Module module, int threads) {
  const kernel::Phases& phases = phases_in(module);
  return std::make_unique<PhasedRoutine>(phases, threads, std::move(module));
}

const kernel::Phases& phases_in(const Module& module) {
  return *static_cast<const kernel::Phases*>(module.symbol(phases_symbol));
}

}  // namespace spbench
