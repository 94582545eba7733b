#include "data/io/loaded_tensor.hpp"

#include <utility>

namespace spbench {

void keep_own_blocks(LoadedTensor& loaded, const Processes& processes) {
  std::vector<EntryBlock> all = std::exchange(loaded.tensor.blocks, {});
  for (Index i = processes.part(); i < all.size(); i += processes.parts()) {
    loaded.tensor.blocks.push_back(std::move(all[i]));
    loaded.block_numbers.push_back(i);
  }
}

}  // namespace spbench
