// The base of the formats that keep a tensor's modes, for MTTKRP.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/format.hpp"
#include "kernel/mttkrp_abi.hpp"
#include "tensor/coo_sort.hpp"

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
class PackedTensor : public PackedMatrix {
 public:
  PackedTensor(const Matrix& matrix, const Problem& problem, const Team& team);

  const CooTensor& tensor() const { return tensor_; }
  /// Ascending. The result has their products one after the other.
  const std::vector<std::size_t>& output_modes() const { return output_modes_; }
  ModeSet output_set() const;
  Index first_result_row(std::size_t mode) const { return passes_[mode].first_row; }

  /// Chooses the mode whose product the next calls compute.
  void select(std::size_t mode) { selected_ = passes_[mode]; }
  /// The same, for a result that holds this mode's product and no other.
  void select_alone(std::size_t mode) {
    select(mode);
    selected_.first_row = 0;
  }
  /// The arrays that a call for this mode reads.
  virtual std::vector<const FormatArray*> arrays_read(std::size_t mode) const;

  Workspace workspace() const override;
  const void* facts() const final { return &selected_; }
  Cuts assemble(const Team& team) final;

 protected:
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

  /// For kernel/mttkrp_shared.hpp: each thread gets an equal share of the sorted entries. A call
  /// adds to a row of the result `updates` times, and takes locks if that costs less than copies.
  void share_entries(std::size_t mode, const CooEntries& sorted, Index updates, const Team& team);
  /// The kernel in which `walk` is the walk over a task's entries. It should prefetch the rows of
  /// those `scattered` modes whose factors outgrow the cache.
  KernelCode shared_code(const std::string& header, const std::string& walk,
                         ModeSet scattered) const;
  /// As "locks=2,3", or nothing.
  std::string locks_detail() const;

  /// Modes as a user knows them, as "1,3,4".
  std::string spell_modes(std::span<const std::size_t> modes) const;

 private:
  CooTensor tensor_;
  std::vector<std::size_t> output_modes_;
  std::vector<std::vector<kernel::MttkrpTask>> tasks_;  ///< By mode.
  std::vector<kernel::MttkrpPass> passes_;              ///< By mode.
  kernel::MttkrpPass selected_{};
  std::vector<std::size_t> locked_modes_;
  Index result_rows_ = 0;
  Index copied_rows_ = 0;  ///< The most of any mode.
};

/// A set of modes as a setting of a kernel.
KernelSetting mode_set_setting(std::string name, ModeSet modes);

/// Marks a format and its variants as being for the operations that keep a tensor's modes.
Format for_tensors(Format format);

}  // namespace spbench
