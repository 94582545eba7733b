// Which blocks a matrix occupies, and which size of block suits it.
#pragma once

#include "kernels/formats/packing.hpp"

namespace spbench::bsr {

struct BlockSize {
  Index height = 1;
  Index width = 1;
};

/// The occupied blocks of one block row. Reuse an object from one to the next.
class BlockRow {
 public:
  /// Returns the blocks' numbers along the row, ascending. `first_row` must start a block row.
  const Buffer<Index>& find(const RowBatch& batch, Index first_row, BlockSize size);

 private:
  Buffer<Index> blocks_;
  Buffer<Index> own_;
  Buffer<Index> merged_;
};

/// The square block, from 2 x 2 up, that stores a sample of the rows in the fewest bytes.
BlockSize choose_block_size(const Matrix& matrix, Index element_bytes, Index index_bytes);

}  // namespace spbench::bsr
