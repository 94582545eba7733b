#pragma once

#include <omp.h>

namespace spbench {

/// Calls `body(part)` on each thread of the Team that is alive, with nothing around it that a timed
/// call would pay for. `body` must not throw.
template <class Body>
void on_threads(int threads, Body body) {
  if (threads == 1) return body(0);
#pragma omp parallel num_threads(threads)
  body(omp_get_thread_num());
}

}  // namespace spbench
