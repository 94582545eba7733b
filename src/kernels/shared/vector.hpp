// Vectors of any element type, on the extensions that GCC and Clang share.
#pragma once

#include "kernels/shared/abi.hpp"
#include "kernels/shared/complex.hpp"

namespace spbench::kernel {

template <class V>
[[gnu::always_inline]] inline V load(const void* source) {
  V value;
  __builtin_memcpy(&value, source, sizeof value);
  return value;
}

template <bool Streaming, class V>
[[gnu::always_inline]] inline void store(void* target, const V& value) {
  if constexpr (is_complex<V>) {
    store<Streaming>(target, value.parts);
  } else {
    if constexpr (Streaming) {
      // The array of a library's caller may start anywhere.
      if (__builtin_expect(reinterpret_cast<Size>(target) % sizeof value == 0, true))
        return stream(target, value);
    }
    __builtin_memcpy(target, &value, sizeof value);
  }
}

/// Writes one cache line, of a run of lines that is written from first to last.
template <Stores How, class V, Size Vectors>
[[gnu::always_inline]] inline void store_line(void* target, const V (&line)[Vectors]) {
  if constexpr (How == Stores::prefetched) prefetch_for_writing(target);
  for (Size i = 0; i < Vectors; ++i)
    store<How == Stores::streamed>(static_cast<V*>(target) + i, line[i]);
}

/// The vector whose lane i is `lane(i)`. Compilers turn this into widening loads, inserts and
/// shuffles.
template <class T, int Width, int... Done, class Lane>
[[gnu::always_inline]] inline Vector<T, Width> make_vector(Lane lane) {
  if constexpr (is_complex<T>) {
    return {make_vector<typename PartsOf<T>::Type, 2 * Width>(
        [&](int part) { return lane(part / 2).parts[part % 2]; })};
  } else if constexpr (sizeof...(Done) == Width) {
    return Vector<T, Width>{static_cast<T>(lane(Done))...};
  } else {
    return make_vector<T, Width, Done..., sizeof...(Done)>(lane);
  }
}

/// Lane by lane. `a` may also be a scalar.
template <class A, class V>
[[gnu::always_inline]] inline V times(const A& a, const V& b) {
  return a * b;
}

/// `a * b` would multiply as int, which can overflow.
[[gnu::always_inline]] inline U16 times(U16 a, U16 b) { return static_cast<U16>(U32{a} * b); }

template <class Real, int WidthOfA, int Width>
[[gnu::always_inline]] inline Complex<Real, Width> times(const Complex<Real, WidthOfA>& a,
                                                         const Complex<Real, Width>& b) {
  constexpr int parts = 2 * Width;
  const auto of_a = [&](int part) {
    return make_vector<Real, parts>([&](int i) { return a.parts[i / 2 % WidthOfA * 2 + part]; });
  };
  const auto swapped = make_vector<Real, parts>([&](int i) { return b.parts[i ^ 1]; });
  const auto signs = make_vector<Real, parts>([](int i) { return i % 2 == 0 ? -1 : 1; });
  return {of_a(0) * b.parts + of_a(1) * signs * swapped};
}

template <class V>
[[gnu::always_inline]] inline V conjugate(const V& value) {
  if constexpr (is_complex<V>) {
    using Real = typename PartsOf<V>::Type;
    constexpr int parts = sizeof(V) / sizeof(Real);
    return {value.parts * make_vector<Real, parts>([](int i) { return i % 2 == 0 ? 1 : -1; })};
  } else {
    return value;
  }
}

template <Size Bytes>
struct IntegerOfSize {
  using Type = U64;
};
template <>
struct IntegerOfSize<16> {
  using Type = __uint128_t;
};

template <class T, int Width, class Index>
[[gnu::always_inline]] inline Vector<T, Width> gather(const T* table, const Index* indices) {
  if constexpr (is_complex<T> && Width > 1) {
    // As integers, so that both parts come in one load.
    using Whole = typename IntegerOfSize<sizeof(T)>::Type;
    const auto bits =
        make_vector<Whole, Width>([=](int lane) { return load<Whole>(table + indices[lane]); });
    return load<Vector<T, Width>>(&bits);
  } else {
    return make_vector<T, Width>([=](int lane) { return table[indices[lane]]; });
  }
}

/// Adds the upper half to the lower, until `Left` lanes are left.
template <class T, int Width, int Left = 1>
[[gnu::always_inline]] inline Vector<T, Left> sum_lanes(const Vector<T, Width>& vector) {
  if constexpr (Width == Left) {
    return vector;
  } else {
    constexpr int half = Width / 2;
    auto sums = make_vector<T, half>([&](int lane) { return vector[lane]; });
    sums += make_vector<T, half>([&](int lane) { return vector[half + lane]; });
    return sum_lanes<T, half, Left>(sums);
  }
}

}  // namespace spbench::kernel
