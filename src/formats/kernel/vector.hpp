// Vectors, on the extensions that GCC and Clang share.
#pragma once

#include "formats/kernel/target.hpp"

namespace spbench::kernel {

template <class V>
[[gnu::always_inline]] inline V load(const void* source) {
  V value;
  __builtin_memcpy(&value, source, sizeof value);
  return value;
}

template <bool Streaming, class V>
[[gnu::always_inline]] inline void store(void* target, const V& value) {
  if constexpr (Streaming) {
    stream(target, value);
  } else {
    __builtin_memcpy(target, &value, sizeof value);
  }
}

/// The vector whose lane i is `lane(i)`. Compilers turn this into widening loads and inserts.
template <class T, int Width, int... Done, class Lane>
[[gnu::always_inline]] inline Vector<T, Width> make_vector(Lane lane) {
  if constexpr (sizeof...(Done) == Width) {
    return Vector<T, Width>{static_cast<T>(lane(Done))...};
  } else {
    return make_vector<T, Width, Done..., sizeof...(Done)>(lane);
  }
}

template <class T, int Width, class Index>
[[gnu::always_inline]] inline Vector<T, Width> gather(const T* table, const Index* indices) {
  return make_vector<T, Width>([=](int lane) { return table[indices[lane]]; });
}

template <class T, int Width>
[[gnu::always_inline]] inline T sum_lanes(const Vector<T, Width>& vector) {
  if constexpr (Width == 1) {
    return vector;
  } else {
    constexpr int half = Width / 2;
    return sum_lanes<T, half>(make_vector<T, half>([&](int lane) { return vector[lane]; }) +
                              make_vector<T, half>([&](int lane) { return vector[half + lane]; }));
  }
}

}  // namespace spbench::kernel
