// Complex numbers and vectors of them, with real and imaginary parts interleaved as in memory.
#pragma once

#include "kernels/shared/target.hpp"

namespace spbench::kernel {

template <class Real, int Width = 1>
struct Complex {
  Vector<Real, 2 * Width> parts;

  [[gnu::always_inline]] Complex<Real> operator[](int lane) const {
    return {Vector<Real, 2>{parts[2 * lane], parts[2 * lane + 1]}};
  }
  [[gnu::always_inline]] Complex operator+(const Complex& other) const {
    return {parts + other.parts};
  }
  [[gnu::always_inline]] void operator+=(const Complex& other) { parts += other.parts; }
};

template <class Real, int Width>
struct VectorOf<Complex<Real>, Width> {
  using Type = Complex<Real, Width>;
};
template <class Real>
struct VectorOf<Complex<Real>, 1> {
  using Type = Complex<Real>;
};

template <class T>
struct PartsOf {
  using Type = T;
  static constexpr bool is_complex = false;
};
template <class Real, int Width>
struct PartsOf<Complex<Real, Width>> {
  using Type = Real;
  static constexpr bool is_complex = true;
};

template <class T>
constexpr bool is_complex = PartsOf<T>::is_complex;

}  // namespace spbench::kernel
