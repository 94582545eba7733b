#include "kernels/formats/alto/alto.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"

namespace spbench {
namespace {

class PackedAlto : public PackedTensor {
 public:
  PackedAlto(const SparseInput& input, const Problem& problem, const Team& team)
      : PackedTensor(input, problem, team),
        key_(interleaved_key(tensor(), 0)),
        word_bits_(key_.size() <= 32 && problem.index_width != IndexWidth::bits64 ? 32 : 64),
        words_(std::max<Index>(divide_up(key_.size(), word_bits_), 1)) {}

  Index index_bits() const override { return words_ * word_bits_; }
  std::string detail() const override {
    return fmt::format("bits={} {}", key_.size(), locks_detail());
  }

  KernelCode code() const override {
    std::vector<Index> masks(tensor().order * words_);
    for (Index bit = 0; bit < key_.size(); ++bit)
      masks[field_at(bit).mode * words_ + bit / word_bits_] |= Index{1} << bit % word_bits_;
    return shared_code(
        "kernels/formats/alto/alto.kernel.hpp",
        fmt::format("AltoWalk<Case, U{}, Settings, {:#x}>", word_bits_, fmt::join(masks, ", ")),
        ~ModeSet{0});
  }

 private:
  const KeyField& field_at(Index bit) const { return key_[key_.size() - 1 - bit]; }

  void fill(const Team& team) override {
    EntrySorter sorter(tensor(), team);
    const CooEntries& sorted = sorter.sorted_by(key_);
    FormatArray& positions = add_array(sorted.nnz() * words_, word_bits_ / 8);
    team.run_shares(sorted.nnz(), [&](Range own) {
      for (Index entry = own.begin; entry < own.end; ++entry) {
        for (Index word = 0; word < words_; ++word) {
          const Index first = word * word_bits_;
          Index packed = 0;
          for (Index bit = first; bit < std::min<Index>(first + word_bits_, key_.size()); ++bit)
            packed |= field_at(bit).of(sorted.ids_of(entry)) << (bit - first);
          positions.set_index(entry * words_ + word, packed);
        }
      }
    });
    add_values(sorted, team);
    for (const std::size_t mode : output_modes()) share_entries(mode, sorted, sorted.nnz(), team);
  }

  EntryKey key_;
  Index word_bits_;
  Index words_;  ///< For each entry.
};

}  // namespace

Format alto_format() {
  return {.name = "alto",
          .summary = "one number for each entry, with its indices' bits interleaved",
          .kind = SparseKind::tensor,
          .has_namesake = true,
          .variants = {{.name = "alto",
                        .summary = "threads get equal numbers of entries, in Z-order",
                        .kernels = mttkrp_kernel(plan_as<PackedAlto>)}}};
}

}  // namespace spbench
