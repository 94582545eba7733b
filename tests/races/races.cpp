// Runs the kernels whose threads share counters, locks or rows under ThreadSanitizer. Only the
// kernels are instrumented, since they are compiled when they run. Its argument is more flags for
// their compiler.
#include <dlfcn.h>
#include <omp.h>
#include <sanitizer/tsan_interface.h>

#include <array>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "spbench/prepare.hpp"

namespace {

// ThreadSanitizer cannot see into GCC's OpenMP runtime, so it is told of each wait by an address.
char region_start;
char region_end;
std::array<char, 2> barriers;  ///< They alternate, since a thread may reach the next one early.
thread_local std::size_t barriers_passed;

struct Region {
  void (*work)(void*);
  void* data;
};

void run_region(void* region) {
  __tsan_acquire(&region_start);
  barriers_passed = 0;
  static_cast<Region*>(region)->work(static_cast<Region*>(region)->data);
  __tsan_release(&region_end);
}

spbench::Tensor scattered(const std::vector<std::uint64_t>& shape, std::size_t count) {
  std::vector<std::int64_t> coords;
  for (std::size_t i = 0; i < count * shape.size(); ++i)
    coords.push_back(static_cast<std::int64_t>(spbench::scramble(i) % shape[i % shape.size()]));
  return {coords, std::vector<double>(count, 2), shape};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void GOMP_parallel(void (*work)(void*), void* data, unsigned threads, unsigned flags) {
  Region region{work, data};
  __tsan_release(&region_start);
  reinterpret_cast<decltype(&GOMP_parallel)>(dlsym(RTLD_NEXT, __func__))(run_region, &region,
                                                                         threads, flags);
  __tsan_acquire(&region_end);
}

extern "C" void GOMP_barrier() {
  char* barrier = &barriers.at(barriers_passed++ % 2);
  __tsan_release(barrier);
  reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, __func__))();
  __tsan_acquire(barrier);
}
// NOLINTEND(readability-identifier-naming)

int main(int count, char** arguments) {
  std::cout << "started" << std::endl;
  spbench::PrepareOptions options{.k = 2, .threads = 3};
  options.compiler.flags = std::string("-O1 -fsanitize=thread ") + (count > 1 ? arguments[1] : "");

  const spbench::Tensor tensor = scattered({3, 3000, 2000}, 4000);
  for (const char* format : {"slim", "coo", "csf", "hicoo", "alto"}) {
    options.format = format;
    std::cout << format << ": " << prepare_mttkrp(tensor, options).detail() << std::endl;
  }
  const spbench::Tensor matrix = scattered({5000, 300}, 40000);
  for (const std::uint64_t k : {1U, 2U}) {
    options.k = k;
    for (const std::string format : {"merge", "coo", "csc", "slim"}) {
      options.format = format;
      options.format_parameters.clear();
      if (format == "slim") options.format_parameters["slim-tune"] = "steal:on";
      std::cout << format << ": " << prepare(matrix, options).detail() << std::endl;
    }
  }
}
