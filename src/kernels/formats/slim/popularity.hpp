#pragma once

#include "data/tensor/matrix.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench::slim {

/// The columns, most popular first, or nothing if popularity is too even for that order to matter.
/// It goes by a sample of the entries. The column count must fit 32 bits.
Buffer<std::uint32_t> columns_by_popularity(const Matrix& matrix, const Tuning& tuning);

}  // namespace spbench::slim
