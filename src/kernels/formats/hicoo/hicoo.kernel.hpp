// MTTKRP from HiCOO (Li, Sun and Vuduc, SC 2018). The tensor is cut into cubic blocks, which follow
// the Z-order curve. A block has full indices, and each of its entries one byte for each mode. The
// rows of the factors that a block selects stay in the cache while the kernel works on it.
#pragma once

#include "kernels/shared/mttkrp_shared.hpp"

namespace spbench::kernel {

/// A block's side is 128, as in the paper.
inline constexpr unsigned hicoo_block_bits = 7;

template <class Case, class Index, class Settings>
struct HicooWalk {
  static constexpr int order = Settings::order;

  template <int Output, class Result>
  static void run(const Arguments& arguments, const MttkrpTask& task, const Result& result) {
    const Factors<Case, order> factors(arguments);
    const auto* starts = arguments.array<Index>(0);
    const auto* corners = arguments.array<Index>(1);
    const U8* offsets = arguments.array<U8>(2);
    const auto* values = arguments.array<typename Case::T>(3);
    const auto entry_at = [&](Size block, Size entry) {
      return [corner = corners + block * order, offset = offsets + entry * order](auto mode) {
        return (Size{corner[mode.value]} << hicoo_block_bits) + offset[mode.value];
      };
    };
    const Size blocks = arguments.arrays[0].count - 1;
    const Size last = parent_of(starts, blocks, task.end - 1);
    for (Size block = parent_of(starts, blocks, task.begin); block <= last; ++block) {
      // Where blocks are nearly empty, their first entries are most of the entries.
      if (const Size ahead = block + mttkrp_lookahead / 4; ahead <= last)
        prefetch_entry<Case, Settings, Output>(factors, result, entry_at(ahead, starts[ahead]));
      const Size end = smaller(starts[block + 1], task.end);
      for (Size entry = larger(starts[block], task.begin); entry < end; ++entry)
        add_entry<Case, Output>(factors, result, values[entry], entry_at(block, entry));
    }
  }
};

}  // namespace spbench::kernel
