#include "core/parallel.hpp"

#include <omp.h>

#include <atomic>
#include <exception>
#include <mutex>

namespace spbench {

int worker_count() { return omp_get_max_threads(); }

void parallel_for(Index count, const std::function<void(Index)>& body, int threads) {
  std::atomic<Index> next{0};
  std::atomic<Index> stop{count};
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel num_threads(threads) if (count > 1)
  for (Index i = next++; i < stop; i = next++) {
    try {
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
