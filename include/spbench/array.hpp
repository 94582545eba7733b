// Views of the caller's arrays. Each is made from a pointer and a count, or from anything that has
// data() and size(), such as a std::vector, a std::span or an Eigen vector.
#pragma once

#include <complex>
#include <cstddef>
#include <iterator>
#include <type_traits>

#include "spbench/options.hpp"

namespace spbench {

template <class T>
constexpr Dtype dtype_of() {
  if constexpr (std::is_same_v<T, double>) {
    return Dtype::f64;
  } else if constexpr (std::is_same_v<T, float>) {
    return Dtype::f32;
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return Dtype::c128;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return Dtype::c64;
  } else {
    static_assert(std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) > 1,
                  "elements are double, float, complex, or signed integers of 16 to 64 bits");
    return sizeof(T) == 2 ? Dtype::i16 : sizeof(T) == 4 ? Dtype::i32 : Dtype::i64;
  }
}

template <class Container>
concept Contiguous = requires(Container& container) {
  std::data(container);
  std::size(container);
};

/// Elements that spbench reads.
struct ConstArray {
  const void* data;
  std::size_t size;  ///< In elements.
  Dtype dtype;

  ConstArray(const void* first, std::size_t count, Dtype type)
      : data(first), size(count), dtype(type) {}
  template <class T>
  ConstArray(const T* first, std::size_t count) : ConstArray(first, count, dtype_of<T>()) {}
  template <Contiguous Container>
  ConstArray(const Container& all)
      : ConstArray(std::data(all), static_cast<std::size_t>(std::size(all))) {}
};

/// Elements that spbench overwrites.
struct Array {
  void* data;
  std::size_t size;  ///< In elements.
  Dtype dtype;

  Array(void* first, std::size_t count, Dtype type) : data(first), size(count), dtype(type) {}
  template <class T>
  Array(T* first, std::size_t count) : Array(first, count, dtype_of<T>()) {}
  template <Contiguous Container>
  Array(Container&& all)  // NOLINT(bugprone-forwarding-reference-overload): the concept limits it.
      : Array(std::data(all), static_cast<std::size_t>(std::size(all))) {}
};

/// Coordinates or offsets, which count from 0, in any integer type.
struct Indices {
  const void* data;
  std::size_t size;
  int bytes_each;
  bool is_signed;

  template <std::integral T>
  Indices(const T* first, std::size_t count)
      : data(first), size(count), bytes_each(sizeof(T)), is_signed(std::is_signed_v<T>) {}
  template <Contiguous Container>
  Indices(const Container& all)
      : Indices(std::data(all), static_cast<std::size_t>(std::size(all))) {}
};

}  // namespace spbench
