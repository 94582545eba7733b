#include "data/tensor/dtype.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace spbench {
namespace {

/// False if rounding would make an infinity or a zero.
template <class Real>
bool survives_rounding(double value) {
  const auto rounded = static_cast<Real>(value);
  return std::isinf(rounded) == std::isinf(value) && (rounded == 0) == (value == 0);
}

template <class T>
bool can_hold(const Numbers& numbers, Index i) {
  if constexpr (std::integral<T>) {
    const auto integer = numbers.integer(i);
    return integer && std::in_range<T>(*integer);
  } else if constexpr (ComplexElement<T>) {
    using Real = typename T::value_type;
    return survives_rounding<Real>(numbers.values[i]) &&
           survives_rounding<Real>(numbers.imaginary(i));
  } else {
    return survives_rounding<T>(numbers.values[i]) && numbers.imaginary(i) == 0;
  }
}

template <class T>
T to_element(const Numbers& numbers, Index i) {
  if constexpr (ComplexElement<T>) {
    using Real = typename T::value_type;
    return {static_cast<Real>(numbers.values[i]), static_cast<Real>(numbers.imaginary(i))};
  } else {
    if constexpr (std::integral<T>) {
      if (!numbers.extras.empty()) return static_cast<T>(numbers.integer(i).value_or(0));
    }
    return static_cast<T>(numbers.values[i]);
  }
}

}  // namespace

std::size_t element_bytes(Dtype dtype) {
  return with_element(dtype, []<class T>(T) { return sizeof(T); });
}

bool is_integer(Dtype dtype) {
  return with_element(dtype, []<class T>(T) { return std::integral<T>; });
}

bool is_complex(Dtype dtype) {
  return with_element(dtype, []<class T>(T) { return ComplexElement<T>; });
}

std::string_view element_type_name(Dtype dtype) {
  switch (dtype) {
    case Dtype::f32: return "float";
    case Dtype::i64: return "U64";
    case Dtype::i32: return "U32";
    case Dtype::i16: return "U16";
    case Dtype::c128: return "Complex<double>";
    case Dtype::c64: return "Complex<float>";
    default: return "double";
  }
}

void store_elements(Dtype dtype, const Numbers& numbers, void* target) {
  with_element(dtype, [&]<class T>(T) {
    for (Index i = 0; i < numbers.size(); ++i) {
      static_cast<T*>(target)[i] = to_element<T>(numbers, i);
    }
  });
}

void load_elements(Dtype dtype, const void* source, Index count, Numbers& numbers) {
  numbers.is_complex = is_complex(dtype);
  numbers.extras.clear();
  numbers.resize(count);
  with_element(dtype, [&]<class T>(T) {
    for (Index i = 0; i < count; ++i) {
      const T element = static_cast<const T*>(source)[i];
      if constexpr (std::integral<T>) {
        numbers.set_integer(i, element);
      } else {
        numbers.values[i] = std::real(element);
        if (numbers.is_complex) numbers.extras[i] = std::imag(element);
      }
    }
  });
}

std::optional<std::string> find_misfit(Dtype dtype, const Numbers& numbers) {
  const Index i = with_element(dtype, [&]<class T>(T) {
    Index held = 0;
    while (held < numbers.size() && can_hold<T>(numbers, held)) ++held;
    return held;
  });
  if (i == numbers.size()) return std::nullopt;
  if (numbers.imaginary(i) != 0) {
    return fmt::format("{}{:+}i", numbers.values[i], numbers.imaginary(i));
  }
  const auto integer = numbers.integer(i);
  return integer ? std::to_string(*integer) : fmt::format("{}", numbers.values[i]);
}

}  // namespace spbench
