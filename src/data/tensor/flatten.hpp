#pragma once

#include <vector>

#include "data/tensor/matrix.hpp"
#include "data/tensor/raw_tensor.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// The modes that `options` keeps of a tensor of this order, from 0 and ascending.
/// Throws InputError if it names a mode that the tensor lacks.
std::vector<std::size_t> kept_modes(const FlattenOptions& options, std::size_t order);

/// Those of them that form the column, before any transposing. Throws InputError.
std::vector<std::size_t> column_modes(const FlattenOptions& options, std::size_t order);

/// Those that form the row. Throws InputError.
std::vector<std::size_t> row_modes(const RawTensor& tensor, const FlattenOptions& options);

/// Sorts, merges duplicates and builds CSR, releasing the tensor as it goes. A sorted tensor whose
/// last mode is the column is adopted without a copy. The values stay the file's.
Matrix flatten(RawTensor tensor, const FlattenOptions& options);

}  // namespace spbench
