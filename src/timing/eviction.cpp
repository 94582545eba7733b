#include "timing/eviction.hpp"

#include "base/stopwatch.hpp"
#include "kernel/target.hpp"
#include "system/on_threads.hpp"

namespace spbench {

CacheEvictor::CacheEvictor(const Problem& problem) : threads_(problem.threads) {
  const Index bytes = 4 * std::max(problem.cache(2) + problem.cache(3), Index{16} << 20);
  memory::require(static_cast<double>(bytes), "with the buffer for --cold, the case");
  filler_.assign(bytes, std::byte{1});
}

// Each thread reads all of it, since they may not share a last-level cache.
double CacheEvictor::evict() const {
  const Stopwatch time;
  on_threads(threads_, [first = filler_.data(), bytes = filler_.size()](int /*part*/) {
    for (Index i = 0; i < bytes; i += cache_line_bytes) kernel::touch(first + i);
  });
  return time.elapsed_ms();
}

}  // namespace spbench
