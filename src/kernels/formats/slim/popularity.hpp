#pragma once

#include "data/tensor/matrix.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench::slim {

/// False if neighbouring rows read much the same part of a vector, as in a mesh or a web graph. It
/// then stays in the first-level cache, however long it is. It goes by a sample of the entries.
bool reads_are_scattered(const Matrix& matrix, const Problem& problem, const Tuning& tuning);

/// The columns, most popular first, or nothing if popularity is too even for that order to matter.
/// It goes by a sample of the entries. The column count must fit 32 bits.
Buffer<std::uint32_t> columns_by_popularity(const Matrix& matrix, const Tuning& tuning);

}  // namespace spbench::slim
