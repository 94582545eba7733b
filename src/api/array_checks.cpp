#include "api/array_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "base/choices.hpp"
#include "data/tensor/dtype.hpp"
#include "spbench/error.hpp"

namespace spbench::api {
namespace {

Range addresses_of(ConstArray array) {
  const auto first = reinterpret_cast<std::uintptr_t>(array.data);
  return {first, first + array.size * element_bytes(array.dtype)};
}

}  // namespace

void require_array(std::string_view name, ConstArray array, Dtype dtype, Index rows, Index k) {
  if (array.dtype != dtype) {
    throw InputError(fmt::format("{} has elements of type {}, but must have {}", name,
                                 name_of(array.dtype), name_of(dtype)));
  }
  if (array.size / k != rows || array.size % k != 0) {
    throw InputError(fmt::format("{} has {} elements, but must have {}{}", name, array.size, rows,
                                 k == 1 ? "" : fmt::format(" x {}", k)));
  }
  if (array.size == 0) return;
  if (array.data == nullptr) throw InputError(fmt::format("{} is a null pointer", name));
  const std::size_t alignment = with_element(dtype, []<class T>(T) { return alignof(T); });
  if (addresses_of(array).begin % alignment != 0)
    throw InputError(fmt::format("{} does not start at a multiple of {} bytes", name, alignment));
}

void require_no_overlap(std::string_view name, ConstArray input, Array output) {
  const Range read = addresses_of(input);
  const Range written = addresses_of(for_reading(output));
  if (std::max(read.begin, written.begin) < std::min(read.end, written.end))
    throw InputError(fmt::format("the output overlaps {}; give it an array of its own", name));
}

}  // namespace spbench::api
