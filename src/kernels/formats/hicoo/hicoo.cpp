#include "kernels/formats/hicoo/hicoo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/hicoo/hicoo.kernel.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"

namespace spbench {
namespace {

using kernel::hicoo_block_bits;

bool starts_block(const CooEntries& sorted, Index entry) {
  if (entry == 0) return true;
  for (std::size_t mode = 0; mode < sorted.order; ++mode) {
    if ((sorted.id(entry, mode) ^ sorted.id(entry - 1, mode)) >> hicoo_block_bits != 0) return true;
  }
  return false;
}

class PackedHicoo : public PackedTensor {
 public:
  using PackedTensor::PackedTensor;

  Index index_bits() const override { return 8 * standard_width(); }
  std::string detail() const override {
    return fmt::format("block={} blocks={} {}", 1 << hicoo_block_bits, blocks_, locks_detail());
  }

  KernelCode code() const override {
    return shared_code("kernels/formats/hicoo/hicoo.kernel.hpp",
                       fmt::format("HicooWalk<Case, U{}, Settings>", index_bits()), ~ModeSet{0});
  }

 private:
  void fill(const Team& team) override {
    EntrySorter sorter(tensor(), team);
    const CooEntries& sorted = sorter.sorted_by(interleaved_key(tensor(), hicoo_block_bits));
    const std::size_t order = sorted.order;
    const Index parts = problem().parts();
    const auto for_each_entry = [&](auto body) {
      team.run([&](int thread) {
        const auto part = static_cast<Index>(thread);
        const Range own = share(sorted.nnz(), part, parts);
        for (Index entry = own.begin; entry < own.end; ++entry) body(part, entry);
      });
    };
    // A cache line apart, since each thread counts in its own.
    constexpr Index spacing = cache_line_bytes / sizeof(Index);
    std::vector<Index> next_block(parts * spacing);
    for_each_entry([&](Index part, Index entry) {
      if (starts_block(sorted, entry)) ++next_block[part * spacing];
    });
    blocks_ = std::accumulate(next_block.begin(), next_block.end(), Index{0});
    std::exclusive_scan(next_block.begin(), next_block.end(), next_block.begin(), Index{0});

    FormatArray& starts = add_array(blocks_ + 1, standard_width());
    FormatArray& corners = add_array(blocks_ * order, standard_width());
    auto* offsets = add_array(sorted.nnz() * order, 1).at<std::uint8_t>(0);
    starts.set_index(blocks_, sorted.nnz());
    for_each_entry([&](Index part, Index entry) {
      for (std::size_t mode = 0; mode < order; ++mode) {
        offsets[entry * order + mode] =
            static_cast<std::uint8_t>(sorted.id(entry, mode) % (1 << hicoo_block_bits));
      }
      if (!starts_block(sorted, entry)) return;
      const Index block = next_block[part * spacing]++;
      starts.set_index(block, entry);
      for (std::size_t mode = 0; mode < order; ++mode)
        corners.set_index(block * order + mode, sorted.id(entry, mode) >> hicoo_block_bits);
    });
    add_values(sorted, team);
    for (const std::size_t mode : output_modes()) share_entries(mode, sorted, sorted.nnz(), team);
  }

  Index blocks_ = 0;
};

}  // namespace

Format hicoo_format() {
  return {.name = "hicoo",
          .summary = "small blocks of the tensor, with one-byte indices inside each",
          .kind = SparseKind::tensor,
          .has_namesake = true,
          .variants = {{.name = "hicoo",
                        .summary = "threads get equal numbers of entries, and work block by block",
                        .kernels = mttkrp_kernel(plan_as<PackedHicoo>)}}};
}

}  // namespace spbench
