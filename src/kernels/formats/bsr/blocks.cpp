#include "kernels/formats/bsr/blocks.hpp"

#include <array>
#include <iterator>

namespace spbench::bsr {

const Buffer<Index>& BlockRow::find(const RowBatch& batch, Index first_row, BlockSize size) {
  blocks_.clear();
  for (Index row = first_row; row < std::min(first_row + size.height, batch.rows.end); ++row) {
    own_.clear();
    Index covered = 0;
    for (const Index column : batch.columns_of(row)) {
      if (column < covered) continue;
      own_.push_back(column / size.width);
      covered = (own_.back() + 1) * size.width;
    }
    merged_.clear();
    std::ranges::set_union(blocks_, own_, std::back_inserter(merged_));
    blocks_.swap(merged_);
  }
  return blocks_;
}

BlockSize choose_block_size(const Matrix& matrix, Index element_bytes, Index index_bytes) {
  constexpr std::array<Index, 6> sides{2, 3, 4, 5, 6, 8};
  constexpr Index common_multiple = 120;
  const Index stretches = divide_up(matrix.rows.count, common_multiple);
  const Index samples = std::min(stretches, std::max<Index>(16, stretches / 256));

  std::array<Index, sides.size()> bytes{};
  RowBatch batch;
  BlockRow blocks;
  for (Index sample = 0; sample < samples; ++sample) {
    const Index first = share_start(stretches, sample, samples) * common_multiple;
    batch.read(matrix, {first, std::min(first + common_multiple, matrix.rows.count)});
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const Index side = sides[i];
      const Index block_bytes = side * side * element_bytes + index_bytes;
      for (Index row = first; row < batch.rows.end; row += side) {
        bytes[i] += blocks.find(batch, row, {side, side}).size() * block_bytes + index_bytes;
      }
    }
  }
  const Index side = sides[static_cast<Index>(std::ranges::min_element(bytes) - bytes.begin())];
  return {side, side};
}

}  // namespace spbench::bsr
