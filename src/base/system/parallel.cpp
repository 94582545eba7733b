#include "base/system/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <mutex>

#include "base/interruption.hpp"
#include "base/system/cgroup.hpp"
#include "base/system/float_mode.hpp"
#include "base/system/system_memory.hpp"
#include "base/wording.hpp"

namespace spbench {

int worker_count() {
  // Under `ulimit -v`, each thread's stack and malloc arena would crowd out the data.
  static const Index affordable =
      std::min(available_memory() / (Index{256} << 20),
               static_cast<Index>(std::ceil(cgroup_cpu_quota("/").value_or(INT32_MAX))));
  return static_cast<int>(
      std::clamp<Index>(affordable, 1, static_cast<Index>(omp_get_max_threads())));
}

void parallel_for(Index count, const std::function<void(Index)>& body, int threads) {
  std::atomic<Index> next{0};
  std::atomic<Index> stop{count};
  std::exception_ptr failure;
  std::mutex failure_mutex;
  // A plugin may have left OpenMP's threads in another mode.
  const FloatMode float_mode;
  const std::stop_token& stop_token = own_stop_token();
  const Caller caller = own_caller();
#pragma omp parallel num_threads(threads) if (count > 1)
  for (Index i = next++; i < stop; i = next++) {
    try {
      stop_if_asked(stop_token);
      float_mode.apply();
      own_caller() = caller;
      body(i);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (i < stop) {
        stop = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(Index count, Index size, const std::function<void(Range)>& body) {
  parallel_for(divide_up(count, size), [&](Index i) {
    body({i * size, std::min(count, (i + 1) * size)});
  });
}

}  // namespace spbench
