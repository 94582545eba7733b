#pragma once

#include "base/system/processes.hpp"
#include "data/tensor/matrix.hpp"
#include "data/tensor/raw_tensor.hpp"

namespace spbench::mpi {

/// Deals whole rows to the processes, in order and by their entries, and flattens this process's.
/// They are stored rows of the matrix that one process would make, and its columns are those that
/// they use. `tensor` has the blocks that this process has read, and `block_numbers` their order in
/// the file.
Matrix flatten_own_rows(RawTensor tensor, std::span<const Index> block_numbers,
                        const FlattenOptions& options, const Processes& processes);

}  // namespace spbench::mpi
