// The checks that keep a kernel inside the caller's arrays. They throw InputError.
#pragma once

#include <string_view>

#include "base/index.hpp"
#include "spbench/array.hpp"

namespace spbench::api {

inline ConstArray for_reading(Array array) { return {array.data, array.size, array.dtype}; }

/// `name` is the array's in a message.
void require_array(std::string_view name, ConstArray array, Dtype dtype, Index rows, Index k = 1);

void require_no_overlap(std::string_view name, ConstArray input, Array output);

}  // namespace spbench::api
