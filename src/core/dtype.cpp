#include "core/dtype.hpp"

#include <algorithm>
#include <cmath>

namespace spbench {

std::size_t element_bytes(Dtype dtype) {
  return with_element(dtype, []<class T>(T) { return sizeof(T); });
}

std::string_view element_type_name(Dtype dtype) { return dtype == Dtype::f32 ? "float" : "double"; }

void store_elements(Dtype dtype, std::span<const double> values, void* array, std::size_t first) {
  with_element(dtype, [&]<class T>(T) {
    std::ranges::transform(values, static_cast<T*>(array) + first,
                           [](double value) { return static_cast<T>(value); });
  });
}

void load_elements(Dtype dtype, const void* array, std::size_t first, std::span<double> values) {
  with_element(dtype, [&]<class T>(T) {
    std::copy_n(static_cast<const T*>(array) + first, values.size(), values.begin());
  });
}

void round_to(Dtype dtype, std::span<double> values) {
  with_element(dtype, [&]<class T>(T) {
    for (double& value : values) value = static_cast<T>(value);
  });
}

bool can_hold(Dtype dtype, double value) {
  return with_element(dtype, [&]<class T>(T) {
    const auto rounded = static_cast<T>(value);
    return std::isinf(rounded) == std::isinf(value) && (rounded == 0) == (value == 0);
  });
}

}  // namespace spbench
