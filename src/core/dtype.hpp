#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "spbench/options.hpp"

namespace spbench {

/// Calls `body` with a zero of the C++ type behind `dtype`.
template <class Body>
auto with_element(Dtype dtype, Body body) {
  return dtype == Dtype::f32 ? body(float{}) : body(double{});
}

std::size_t element_bytes(Dtype dtype);

/// The type's name in a kernel's source.
std::string_view element_type_name(Dtype dtype);

/// Rounds `values` to `dtype` and stores them from element `first` of `array` on.
void store_elements(Dtype dtype, std::span<const double> values, void* array, std::size_t first);

void load_elements(Dtype dtype, const void* array, std::size_t first, std::span<double> values);

/// Rounds each value to the nearest one that `dtype` has.
void round_to(Dtype dtype, std::span<double> values);

/// False if rounding to `dtype` would turn the value into an infinity or a zero.
bool can_hold(Dtype dtype, double value);

}  // namespace spbench
