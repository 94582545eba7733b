#include "data/tensor/raw_tensor.hpp"

#include "base/system/parallel.hpp"

namespace spbench {

RawTensor gather_tensor(std::vector<Index> sizes, bool is_complex, Index count,
                        const std::function<void(Range, Entries&)>& read) {
  RawTensor tensor{std::move(sizes), std::vector<EntryBlock>(divide_up(count, piece_size)),
                   is_complex};
  parallel_ranges(count, piece_size, [&](Range range) {
    Entries entries(tensor.order());
    read(range, entries);
    tensor.blocks[range.begin / piece_size] = tensor_block(entries);
  });
  std::erase_if(tensor.blocks, [](const EntryBlock& block) { return block.size() == 0; });
  return tensor;
}

}  // namespace spbench
