// OpenMP keeps a pool of threads for each thread that has led a parallel region. A forked child
// inherits the pool without its threads, and would wait for them for ever.
#pragma once

#include <dlfcn.h>
#include <omp.h>

#include <cstdlib>
#include <future>
#include <string>
#include <system_error>

#include "spbench/error.hpp"

namespace spbench::python {

inline thread_local bool has_pool = true;
inline thread_local bool has_dead_pool = false;

/// LLVM's runtime mends its pools after a fork, unless it finds this variable false when it starts.
/// Importing scikit-learn sets it so.
inline void start_openmp() {
#ifdef KMP_VERSION_MAJOR
  constexpr const char* name = "KMP_INIT_AT_FORK";
  const char* given = std::getenv(name);
  const std::string kept = given == nullptr ? "" : given;
  unsetenv(name);
  [[maybe_unused]] const volatile int started = omp_get_max_threads();
  if (!kept.empty()) setenv(name, kept.c_str(), 1);
#endif
}

/// Runs before a fork. The process may have loaded an OpenMP runtime that is older than the one
/// that spbench was built with, as PyTorch 2.6 does, so the function is looked up. It must be that
/// of the runtime in use, since a process can have several.
inline void end_openmp_threads() {
  using Pause = int(int kind);
  static auto* const pause = []() -> Pause* {
    Dl_info runtime{};
    if (dladdr(reinterpret_cast<void*>(&omp_get_max_threads), &runtime) == 0) return nullptr;
    void* library = dlopen(runtime.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) return nullptr;
    return reinterpret_cast<Pause*>(dlsym(library, "omp_pause_resource_all"));
  }();
  constexpr int soft = 1;
  // To end a dead pool is to wait for its threads too.
  has_pool = has_dead_pool || pause == nullptr || pause(soft) != 0;
}

/// Runs in the child, on the thread that forked.
inline void note_fork() { has_dead_pool = has_pool; }

/// A new thread gets a new pool. Only products need this, since every other call has its own.
template <class Product>
void with_live_threads(const Product& product) {
  if (!has_dead_pool) return product();
  try {
    std::async(std::launch::async, product).get();
  } catch (const std::system_error& error) {
    throw ResourceError(std::string("cannot start a thread: ") + error.what());
  }
}

}  // namespace spbench::python
