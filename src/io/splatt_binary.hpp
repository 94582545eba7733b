// SPLATT's binary form: int32 0; the index and value widths as uint64; in the index width the
// order, the sizes, the count and each mode's 0-based indices; then the values. All little-endian.
#pragma once

#include <string_view>

#include "io/byte_source.hpp"
#include "io/loaded_tensor.hpp"

namespace spbench {

bool looks_like_splatt_binary(std::string_view head);

LoadedTensor read_splatt_binary(PeekableSource& source, const ReadSettings& settings);

}  // namespace spbench
