// Moves between the lanes of vectors, each with the instructions that do it and a portable form.
#pragma once

#include "kernels/shared/vector.hpp"

namespace spbench::kernel {

/// The signed integer that is as wide as T, which has 4 or 8 bytes.
template <class T, bool IsWide = sizeof(T) == 8>
struct LaneInteger {
  using Type = int;
};
template <class T>
struct LaneInteger<T, true> {
  using Type = long long;
};

/// Reads narrow indices a word at a time, which leaves the load ports to the elements they select.
template <class Index, Size Count>
[[gnu::always_inline]] inline void unpack(const Index* indices, Size (&unpacked)[Count]) {
  constexpr Size in_a_word = smaller(sizeof(U64) / sizeof(Index), Count);
  for (Size first = 0; first < Count; first += in_a_word) {
    U64 word = 0;
    __builtin_memcpy(&word, indices + first, in_a_word * sizeof(Index));
    // Keeps the compiler from loading each index after all.
    asm("" : "+r"(word));
    for (Size i = 0; i < in_a_word; ++i)
      unpacked[first + i] = static_cast<Index>(word >> (8 * sizeof(Index) * i));
  }
}

/// As `gather`, by broadcasts and blends, which more of a core's ports can do than inserts.
template <class T, int Width, int Count = Width, class Index>
[[gnu::always_inline]] inline Vector<T, Width> gather_by_blends(const T* table,
                                                                const Index* indices) {
  if constexpr (Count == 1) {
    return make_vector<T, Width>([element = table[*indices]](int /*lane*/) { return element; });
  } else {
    constexpr int half = Count / 2;
#if defined(__AVX__) && !defined(__AVX512F__)
    // GCC would blend by a mask in a register, which costs two or three times as much.
    if constexpr (Width == 4 && sizeof(T) == sizeof(double)) {
      using Doubles = Vector<double, 4>;
      const auto early = gather_by_blends<T, Width, half>(table, indices);
      const auto late = gather_by_blends<T, Width, half>(table, indices + half);
      return __builtin_bit_cast(Vector<T, Width>,
                                __builtin_ia32_blendpd256(__builtin_bit_cast(Doubles, early),
                                                          __builtin_bit_cast(Doubles, late),
                                                          half == 1 ? 0b1010 : 0b1100));
    }
#endif
    const auto is_late =
        make_vector<typename LaneInteger<T>::Type, Width>([](int lane) { return lane & half; });
    return is_late != 0 ? gather_by_blends<T, Width, half>(table, indices + half)
                        : gather_by_blends<T, Width, half>(table, indices);
  }
}

#if defined(__AVX512F__)
template <class T>
constexpr bool can_look_up = vector_bytes == 64 && !is_complex<T> && sizeof(T) >= 4;

template <class Lanes>
[[gnu::always_inline]] inline Lanes permute_two(Lanes low, Lanes high, Lanes positions) {
#if defined(__clang__)
  if constexpr (sizeof low[0] == 8) {
    return __builtin_ia32_vpermi2varq512(low, positions, high);
  } else {
    return __builtin_ia32_vpermi2vard512(low, positions, high);
  }
#else
  return __builtin_shuffle(low, high, positions);
#endif
}
#else
template <class T>
constexpr bool can_look_up = false;

template <class Lanes>
Lanes permute_two(Lanes low, Lanes high, Lanes positions);
#endif

/// Permutes each pair of the table's vectors, and lets the positions' higher bits choose among
/// them.
template <Size Vectors, class V, class Lanes>
[[gnu::always_inline]] inline Lanes select_from(const V* table, Lanes positions) {
  if constexpr (Vectors == 2) {
    return permute_two(__builtin_bit_cast(Lanes, table[0]), __builtin_bit_cast(Lanes, table[1]),
                       positions);
  } else {
    constexpr Size half = Vectors / 2;
    constexpr int late_bit = half * sizeof positions / sizeof positions[0];
    return (positions & late_bit) != 0 ? select_from<half>(table + half, positions)
                                       : select_from<half>(table, positions);
  }
}

/// As `gather`, from a table of two or four vectors. It needs `can_look_up`.
template <class T, class V, Size Vectors, class Index>
[[gnu::always_inline]] inline V look_up(const V (&table)[Vectors], const Index* indices) {
  using Integer = typename LaneInteger<T>::Type;
  const auto positions = make_vector<Integer, lanes<T>>([=](int lane) { return indices[lane]; });
  return __builtin_bit_cast(V, select_from<Vectors>(table, positions));
}

/// For each mask, where each 4-byte word of `expand`'s result comes from, or -1.
template <int Lanes>
struct Expansions {
  alignas(32) int sources[1U << Lanes][8] = {};

  constexpr Expansions() {
    constexpr int words = 8 / Lanes;
    for (unsigned mask = 0; mask < 1U << Lanes; ++mask) {
      for (int word = 0, next = 0; word < 8; ++word)
        sources[mask][word] = (mask >> (word / words) & 1U) != 0 ? next++ : -1;
    }
  }
};

/// The first elements of `source` go, in order, to the lanes whose bits `mask` has. The other lanes
/// are 0. It reads a whole vector.
template <class T>
[[gnu::always_inline]] inline Vector<T> expand(const T* source, unsigned mask) {
  [[maybe_unused]] constexpr bool is_in_words = sizeof(T) == 4 || sizeof(T) == 8;
#if defined(__AVX512F__)
  // From a register, since the form that loads is many times slower on Zen 4.
  if constexpr (vector_bytes == 64 && sizeof(T) == 8) {
    using Lanes = Vector<long long>;
    const Lanes spread =
        __builtin_ia32_expanddi512_mask(load<Lanes>(source), Lanes{}, static_cast<U8>(mask));
    return load<Vector<T>>(&spread);
  } else if constexpr (vector_bytes == 64 && sizeof(T) == 4) {
    using Lanes = Vector<int>;
    const Lanes spread =
        __builtin_ia32_expandsi512_mask(load<Lanes>(source), Lanes{}, static_cast<U16>(mask));
    return load<Vector<T>>(&spread);
  }
#endif
#if defined(__AVX2__)
  if constexpr (vector_bytes == 32 && is_in_words) {
    using Words = Vector<int, 8>;
    static constexpr Expansions<lanes<T>> expansions;
    const auto sources = load<Words>(expansions.sources[mask]);
    const Words spread = __builtin_ia32_permvarsi256(load<Words>(source), sources) & (sources >= 0);
    return load<Vector<T>>(&spread);
  }
#endif
  return make_vector<T, lanes<T>>([=](int lane) {
    return (mask >> lane & 1U) != 0 ? source[__builtin_popcount(mask & ((1U << lane) - 1))] : T{};
  });
}

}  // namespace spbench::kernel
