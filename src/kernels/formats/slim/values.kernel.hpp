// The encodings of slim's values. Each gives back exactly the T that was packed.
#pragma once

#include "kernels/shared/shuffle.hpp"

namespace spbench::kernel {

template <class T, int Width, class Stored>
[[gnu::always_inline]] inline Vector<T, Width> widen(const Stored* first) {
  using Real = typename PartsOf<T>::Type;
  if constexpr (is_complex<Stored>) {
    return {
        __builtin_convertvector(load<Vector<Stored, Width>>(first).parts, Vector<Real, 2 * Width>)};
  } else if constexpr (is_complex<T>) {
    return {
        make_vector<Real, 2 * Width>([=](int i) { return i % 2 == 0 ? first[i / 2] : Stored{}; })};
  } else if constexpr (Width == 1) {
    return static_cast<T>(*first);
  } else if constexpr (sizeof(Stored) < sizeof(int) && sizeof(T) >= sizeof(int)) {
    // By way of int, which is what the hardware converts from.
    return __builtin_convertvector(make_vector<int, Width>([=](int lane) { return first[lane]; }),
                                   Vector<T, Width>);
  } else {
    return __builtin_convertvector(load<Vector<Stored, Width>>(first), Vector<T, Width>);
  }
}

/// Every value is 1, so nothing is stored, and the compiler drops the multiplication.
struct UnitValues {
  UnitValues(const void* /*stored*/, const void* /*table*/) {}
  template <int Width>
  [[gnu::always_inline]] float read(Size /*entry*/) const {
    return 1;
  }
};

/// Every entry has the same value.
template <class T>
struct ConstantValues {
  T value;

  ConstantValues(const void* /*stored*/, const void* table)
      : value(*static_cast<const T*>(table)) {}

  void prefetch(Size /*entry*/) const {}

  template <int Width>
  [[gnu::always_inline]] Vector<T, Width> read(Size /*entry*/) const {
    return make_vector<T, Width>([this](int /*lane*/) { return value; });
  }
};

/// Values as T itself, or in a narrower type that holds them all.
template <class T, class Stored>
struct PlainValues {
  const Stored* values;

  PlainValues(const void* stored, const void* /*table*/)
      : values(static_cast<const Stored*>(stored)) {}

  [[gnu::always_inline]] void prefetch(Size entry) const { __builtin_prefetch(values + entry); }

  template <int Width>
  [[gnu::always_inline]] Vector<T, Width> read(Size entry) const {
    return widen<T, Width>(values + entry);
  }
};

/// Values as positions in a table of the distinct ones.
template <class T, class Code>
struct TabledValues {
  const Code* codes;
  const T* table;

  TabledValues(const void* stored, const void* distinct)
      : codes(static_cast<const Code*>(stored)), table(static_cast<const T*>(distinct)) {}

  [[gnu::always_inline]] void prefetch(Size entry) const { __builtin_prefetch(codes + entry); }

  template <int Width>
  [[gnu::always_inline]] Vector<T, Width> read(Size entry) const {
    if constexpr (vector_bytes == 32 && sizeof(T) == 8 && Width == 4) {
      Size unpacked[Width];
      unpack(codes + entry, unpacked);
      return gather<T, Width>(table, unpacked);
    } else {
      return gather<T, Width>(table, codes + entry);
    }
  }
};

}  // namespace spbench::kernel
