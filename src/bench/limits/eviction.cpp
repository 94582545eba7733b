#include "bench/limits/eviction.hpp"

#include "base/system/on_threads.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/shared/target.hpp"

namespace spbench {

Evict evictor_for(const Kernel& kernel) {
  if (cuda::GpuRun* gpu = kernel.gpu_run()) return [gpu] { return gpu->evict(); };
  const Problem& problem = kernel.problem();
  const Index bytes = 4 * std::max(problem.cache(2) + problem.cache(3), Index{16} << 20);
  memory::require(static_cast<double>(bytes), "with the buffer for --cold, the case");
  // Each thread reads all of it, since they may not share a last-level cache.
  return [threads = problem.threads, filler = Buffer<std::byte>(bytes, std::byte{1})] {
    const Stopwatch time;
    on_threads(threads, [first = filler.data(), size = filler.size()](int /*part*/) {
      for (Index i = 0; i < size; i += cache_line_bytes) kernel::touch(first + i);
    });
    return time.elapsed_ms();
  };
}

}  // namespace spbench
