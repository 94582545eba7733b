#pragma once

#include "base/index.hpp"

namespace spbench {

/// What a format may tune for, beside the caches. A kernel is right whatever these say.
struct CpuTraits {
  Index vector_bytes = 16;  ///< The widest vector in which integers can be shuffled.
  /// Intel's servers from Skylake to Cooper Lake write 1.4 times as fast through their caches, with
  /// a prefetch, as past them.
  bool streams_slowly = false;

  static CpuTraits current() {
    CpuTraits traits;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) traits.vector_bytes = 32;
    if (__builtin_cpu_supports("avx512f")) traits.vector_bytes = 64;
    traits.streams_slowly = __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
                            __builtin_cpu_is("cooperlake");
#endif
    return traits;
  }
};

}  // namespace spbench
