// Parallel loops for loading and checking. Timed work runs on a Team instead.
#pragma once

#include <functional>

#include "base/index.hpp"

namespace spbench {

/// Every CPU that the process may use, unless OMP_NUM_THREADS, a quota or scarce memory says fewer.
int worker_count();

/// Calls `body(i)` for each i below `count` on up to `threads` threads, each i going to whichever
/// is free. Of the exceptions thrown, rethrows the one with the lowest i.
void parallel_for(Index count, const std::function<void(Index)>& body,
                  int threads = worker_count());

/// Covers 0 to `count` in ranges of `size`.
void parallel_ranges(Index count, Index size, const std::function<void(Range)>& body);

}  // namespace spbench
