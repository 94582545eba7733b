// The binary runs on any x86-64, yet its hottest loops gain a good deal from AVX2 and BMI2.
#pragma once

namespace spbench {

#if defined(__x86_64__)
template <class Body>
[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] auto run_with_avx2(Body& body) {
  return body();
}
#endif

/// Runs `body`, in a copy compiled for those instructions if this CPU has them.
template <class Body>
auto at_full_speed(Body body) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return run_with_avx2(body);
#endif
  return body();
}

}  // namespace spbench
