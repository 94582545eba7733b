// The base of the formats that hold a tensor.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/formats/packed.hpp"
#include "kernels/formats/slice_blocks.hpp"
#include "kernels/shared/mttkrp_abi.hpp"

namespace spbench {

/// A set of modes, with a bit for each.
using ModeSet = Index;

constexpr ModeSet only_mode(std::size_t mode) { return ModeSet{1} << mode; }
constexpr bool has_mode(ModeSet modes, std::size_t mode) { return (modes >> mode & 1) != 0; }

/// A stretch of a format, and the rows of the result that its entries add to.
struct WorkShare {
  Range positions;  ///< In the format's own unit.
  Range rows;
};

/// The sizes of such a format's arrays are known only once the entries are sorted. So `fill`
/// declares them too, and the memory budget refuses the first one that does not fit.
class PackedTensor : public Packed {
 public:
  PackedTensor(const SparseInput& input, const Problem& problem, const Team& team);

  const CooTensor& tensor() const { return *tensor_; }
  /// Ascending.
  const std::vector<std::size_t>& output_modes() const { return output_modes_; }
  ModeSet output_set() const;

  Workspace workspace() const override;
  double result_bytes(std::size_t mode) const final;
  DenseForm result_form(std::size_t mode) const final;
  const void* facts(std::size_t mode) const final { return &passes_[mode]; }

 protected:
  using ListTerms = std::function<void(Range positions, SliceBlocks&)>;

  /// Declares the next array and allocates it.
  FormatArray& add_array(Index count, Index width);
  FormatArray& add_values(const CooEntries& entries, const Team& team);
  /// One mode's index of each entry.
  FormatArray& add_indices(const CooEntries& entries, std::size_t mode, Index width,
                           const Team& team);
  /// The width of an index in the standard formats, as `--index` asks.
  Index standard_width() const;

  /// The arrays from position `first` on, which is how a format with a copy for each mode answers
  /// `arrays_read`.
  std::vector<const FormatArray*> arrays_from(std::size_t first, std::size_t count) const;

  /// Makes a task of each share, with a copy of the rows that an earlier task writes.
  void set_tasks(std::size_t mode, std::span<const WorkShare> shares);
  /// Has the tasks sum their long slices in blocks, if the type needs it. `list_terms` gives the
  /// terms at some positions to the blocks, in the kernel's order.
  void split_long_slices(std::size_t mode, std::span<const WorkShare> shares, const Team& team,
                         const ListTerms& list_terms);

  /// For kernels/shared/mttkrp_shared.hpp: each thread gets an equal share of the sorted entries. A
  /// call adds to a row of the result `updates` times, and takes locks if that costs less than
  /// copies. Without `list_terms`, each entry is a term.
  void share_entries(std::size_t mode, const CooEntries& sorted, Index updates, const Team& team,
                     const ListTerms& list_terms = {});
  /// The kernel in which `walk` is the walk over a task's entries. It should prefetch the rows of
  /// those `scattered` modes whose factors outgrow the cache.
  KernelCode shared_code(const std::string& header, const std::string& walk,
                         ModeSet scattered) const;
  /// As "locks=2,3", or nothing.
  std::string locks_detail() const;

  /// Modes as a user knows them, as "1,3,4".
  std::string spell_modes(std::span<const std::size_t> modes) const;

 private:
  std::shared_ptr<const CooTensor> tensor_;
  std::vector<std::size_t> output_modes_;
  std::vector<Index> ranks_;                            ///< By mode.
  std::vector<std::vector<kernel::MttkrpTask>> tasks_;  ///< By mode.
  std::vector<kernel::MttkrpPass> passes_;              ///< By mode.
  std::deque<std::optional<SliceBlocks>> blocks_;       ///< For each task, in f32.
  std::vector<std::size_t> locked_modes_;

  Index copied_bytes_ = 0;  ///< The most of any mode.
};

/// A set of modes as a setting of a kernel.
KernelSetting mode_set_setting(std::string name, ModeSet modes);

}  // namespace spbench
