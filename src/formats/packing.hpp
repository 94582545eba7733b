// Helpers for any format's packer.
#pragma once

#include <span>

#include "spbench/options.hpp"
#include "tensor/matrix.hpp"

namespace spbench {

/// 4 or 8. Throws Unsupported if 32 bits were asked for and are too few.
int standard_index_bytes(const Matrix& matrix, IndexWidth width);

/// Stores the low `bytes` bytes of each index, from element `first` of `array` on.
void store_indices(std::span<const Index> indices, int bytes, Bytes& array, Index first);

}  // namespace spbench
