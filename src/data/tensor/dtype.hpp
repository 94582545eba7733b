// The element types, and the conversions between them and the values of a file.
#pragma once

#include <complex>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "data/tensor/numbers.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Calls `body` with a zero of the C++ type behind `dtype`.
template <class Body>
auto with_element(Dtype dtype, Body body) {
  switch (dtype) {
    case Dtype::f32: return body(float{});
    case Dtype::i64: return body(std::int64_t{});
    case Dtype::i32: return body(std::int32_t{});
    case Dtype::i16: return body(std::int16_t{});
    case Dtype::c128: return body(std::complex<double>{});
    case Dtype::c64: return body(std::complex<float>{});
    default: return body(double{});
  }
}

template <class T>
concept ComplexElement = std::same_as<T, std::complex<typename T::value_type>>;

/// The same for a dtype that is not complex, with integers unsigned so that they wrap.
template <class Body>
void with_wrapping_real(Dtype dtype, Body body) {
  with_element(dtype, [&]<class T>(T zero) {
    if constexpr (std::integral<T>) {
      body(std::make_unsigned_t<T>{});
    } else if constexpr (std::floating_point<T>) {
      body(zero);
    }
  });
}

std::size_t element_bytes(Dtype dtype);
bool is_integer(Dtype dtype);
bool is_complex(Dtype dtype);

/// The dtype where none is asked for.
constexpr Dtype usual_dtype(bool complex_values) {
  return complex_values ? Dtype::c128 : Dtype::f64;
}

/// The type's name in a kernel's source. Integers are unsigned there, so that they wrap.
std::string_view element_type_name(Dtype dtype);

/// Rounds `numbers` to `dtype`, which must be able to hold them.
void store_elements(Dtype dtype, const Numbers& numbers, void* target);

/// Fills `numbers` with `count` elements, exactly.
void load_elements(Dtype dtype, const void* source, Index count, Numbers& numbers);

/// The first number that `dtype` would change by more than rounding, spelt for a message.
std::optional<std::string> find_misfit(Dtype dtype, const Numbers& numbers);

}  // namespace spbench
