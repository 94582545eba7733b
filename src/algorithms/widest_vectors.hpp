// The binary runs on any x86-64, so dense loops are compiled once for each width of vector.
#pragma once

#include "base/index.hpp"
#include "base/system/cpu_traits.hpp"
#include "base/system/memory.hpp"

namespace spbench {

template <Index Bytes>
using VectorBytes = std::integral_constant<Index, Bytes>;

#if defined(__x86_64__)
template <class Body>
[[gnu::target("avx512f")]] void run_with_avx512(const Body& body) {
  body(VectorBytes<64>());
}

template <class Body>
[[gnu::target("avx2,fma")]] void run_with_fma(const Body& body) {
  body(VectorBytes<32>());
}
#endif

/// Calls `body`, which must always be inlined, with the VectorBytes of this CPU.
template <class Body>
void with_widest_vectors(const Body& body) {
#if defined(__x86_64__)
  const Index bytes = CpuTraits::current().vector_bytes;
  if (bytes == 64) return run_with_avx512(body);
  if (bytes == 32)
    return __builtin_cpu_supports("fma") ? run_with_fma(body) : body(VectorBytes<32>());
#endif
  body(VectorBytes<16>());
}

}  // namespace spbench
