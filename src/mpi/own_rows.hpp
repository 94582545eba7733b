#pragma once

#include "system/ranks.hpp"
#include "tensor/matrix.hpp"
#include "tensor/raw_tensor.hpp"

namespace spbench::mpi {

/// Deals whole rows to the ranks, in order and by their entries, and flattens this rank's. They are
/// stored rows of the matrix that one process would make, and its columns are those that they use.
/// `tensor` has the blocks that this rank has read, and `block_numbers` their order in the file.
Matrix flatten_own_rows(RawTensor tensor, std::span<const Index> block_numbers,
                        const FlattenOptions& options, const Ranks& ranks);

}  // namespace spbench::mpi
