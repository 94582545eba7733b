#include "kernels/formats/slice_blocks.hpp"

namespace spbench {

void SliceBlocks::end_block(Index row, Index position) {
  terms_[row - first_row_] = 0;
  const auto [number, is_new] = numbers_.try_emplace(row, rows_.size());
  if (is_new) rows_.push_back(row);
  blocks_.push_back({position, number->second});
}

kernel::LongSlices SliceBlocks::finish(Index k) {
  terms_ = Buffer<std::uint16_t>();

  sums_.assign(rows_.size() * k, 0);
  return {blocks_.data(), blocks_.size(), rows_.data(), rows_.size(), sums_.data()};
}

}  // namespace spbench
