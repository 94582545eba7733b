// All that depends on the instruction set, each with a portable form.
#pragma once

namespace spbench::kernel {

// Vectors wider than the hardware's run many times slower. Tests set the width.
#if defined(SPBENCH_VECTOR_BYTES)
constexpr int vector_bytes = SPBENCH_VECTOR_BYTES;
#elif defined(__AVX512F__)
constexpr int vector_bytes = 64;
#elif defined(__AVX__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
[[maybe_unused]] constexpr int vector_registers = 32;
#else
[[maybe_unused]] constexpr int vector_registers = 16;
#endif

// The first Zen does each half of a vector by itself, so it is short of arithmetic, and gains
// nothing from more chains of it.
#if defined(__znver1__)
[[maybe_unused]] constexpr bool splits_vectors = true;
#else
[[maybe_unused]] constexpr bool splits_vectors = false;
#endif

template <class T, int Width>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Width)]] = T;
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};

template <class T>
constexpr int lanes = vector_bytes / static_cast<int>(sizeof(T));

template <class T, int Width = lanes<T>>
using Vector = typename VectorOf<T, Width>::Type;

/// The ways to write a result that is too large for the caches. Which is fastest depends on the
/// CPU.
enum class Stores { ordinary, prefetched, streamed };

/// Stores past the caches, which spares reading the line first. `target` must be aligned to V.
template <class V>
[[gnu::always_inline]] inline void stream(void* target, const V& value) {
#if defined(__clang__)
  __builtin_nontemporal_store(value, static_cast<V*>(target));
#else
  using Bits [[maybe_unused]] = Vector<long long, sizeof(V) < 16 ? 2 : sizeof(V) / 8>;
#if defined(__AVX512F__)
  if constexpr (sizeof(V) == 64) {
    return __builtin_ia32_movntdq512(static_cast<Bits*>(target), __builtin_bit_cast(Bits, value));
  }
#endif
#if defined(__AVX__)
  if constexpr (sizeof(V) == 32) {
    return __builtin_ia32_movntdq256(static_cast<Bits*>(target), __builtin_bit_cast(Bits, value));
  }
#endif
#if defined(__SSE2__)
  if constexpr (sizeof(V) == 16) {
    return __builtin_ia32_movntdq(static_cast<Bits*>(target), __builtin_bit_cast(Bits, value));
  }
#endif
  __builtin_memcpy(target, &value, sizeof value);
#endif
}

inline bool starts_line(const void* address) {
  return reinterpret_cast<__UINTPTR_TYPE__>(address) % 64 == 0;
}

/// Into the second-level cache, which can wait on far more lines at once than the first.
[[gnu::always_inline]] inline void prefetch_far(const void* address) {
  __builtin_prefetch(address, 0, 2);
}

/// Brings a cache line in, with a load that the compiler must keep.
[[gnu::always_inline]] inline void touch(const void* address) {
  [[maybe_unused]] const char byte = *static_cast<const volatile char*>(address);
}

/// Asks for the line that a writer going forward from `address` will reach 2 KiB later.
[[gnu::always_inline]] inline void prefetch_for_writing(const void* address) {
  __builtin_prefetch(static_cast<const char*>(address) + 2048, 1);
}

/// The start of a row of K elements. The hardware picks up a longer row by itself.
template <auto K, class T>
[[gnu::always_inline]] inline void prefetch_row(const T* row) {
  constexpr auto line = 64 / sizeof(T);
  constexpr auto end = K < 4 * line ? K : 4 * line;
  for (auto i = 0 * line; i < end; i += line) prefetch_far(row + i);
  // Rows of whole lines reach into one more if the array of a library's caller starts inside a
  // line.
  if (K % line == 0 && !starts_line(row)) prefetch_far(row + end);
}

/// The bits of `word` that `Mask` has, moved together at the low end.
template <unsigned long long Mask>
[[gnu::always_inline]] inline unsigned long long extract_bits(unsigned long long word) {
  if constexpr (Mask == 0) {
    return 0;
  } else {
    // The first two generations of Zen take a step for each bit, and are quicker with shifts.
#if defined(__BMI2__) && !defined(__znver1__) && !defined(__znver2__)
    return __builtin_ia32_pext_di(word, Mask);
#else
    constexpr auto lowest_run = Mask & ~(Mask + (Mask & -Mask));
    return (word & lowest_run) >> __builtin_ctzll(Mask) | extract_bits<Mask & ~lowest_run>(word)
                                                              << __builtin_popcountll(lowest_run);
#endif
  }
}

/// Makes streamed stores visible, so that their cost stays inside the call.
inline void finish_streaming() {
#if defined(__SSE2__)
  __builtin_ia32_sfence();
#endif
}

}  // namespace spbench::kernel
