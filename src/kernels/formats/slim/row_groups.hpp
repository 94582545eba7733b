#pragma once

#include <span>
#include <vector>

#include "base/system/memory.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/slim/tiers.hpp"

namespace spbench::slim {

/// The rows that a kernel takes abreast.
struct SliceShape {
  Index rows = 1;
  Index vectors_to_expand = 0;  ///< It is 0 if the slices cannot be in tiers.
};

/// One window's rows, in bands, tiers and groups by length. Reuse an object from window to window.
class RowGroups {
 public:
  RowGroups(const Matrix& matrix, SliceShape slice, const Tuning& tuning)
      : matrix_(matrix),
        tuning_(tuning),
        slice_rows_(slice.rows),
        tiers_(slice.rows, slice.vectors_to_expand, tuning) {}

  void assign(Range rows);

  std::span<const kernel::SlimBand> bands() const { return bands_; }
  std::span<const kernel::SlimGroup> groups() const { return groups_; }
  const RowTiers& tiers() const { return tiers_; }
  /// The groups' rows, shortest first: their positions in the window, or with tiers, among the
  /// rows that go deeper. Empty if the groups have the rows in their own order.
  std::span<const kernel::U16> row_order() const { return row_order_; }

  /// One for each entry outside the bands, and for each of a band's first row. After tiers come
  /// some spare ones, for the idle lanes of the last slice to read.
  Index stored_column_count() const;

  /// True if the window's entries are stored in the order that CSR has.
  bool keeps_entry_order() const;

  /// Says where each of the window's values is stored, and returns the tiers' masks.
  Buffer<Index> place_entries(Buffer<Index>& targets) const;

  /// The stored columns of a window that has bands, given where its values go.
  void lay_out_columns(std::span<const Index> targets, Buffer<Index>& stored) const;

 private:
  Index start(Index row) const { return offsets_[row] - offsets_.front(); }
  Index length(Index row) const { return offsets_[row + 1] - offsets_[row]; }
  /// The entries of a grouped row that the tiers leave over.
  Range grouped_entries(Index place) const;
  Index band_entries() const;

  bool repeats_row_above(Index row) const;
  void add_to_groups(Index entries);
  void find_bands(Index rows);
  void sort_by_length(Index rows);

  const Matrix& matrix_;
  const Tuning& tuning_;
  Index slice_rows_;
  RowTiers tiers_;
  Buffer<Index> offsets_;
  Buffer<Index> columns_;  ///< Read only in a search for bands.
  std::vector<kernel::SlimBand> bands_;
  std::vector<kernel::SlimGroup> groups_;
  std::vector<kernel::U16> row_order_;
  std::vector<kernel::U16> deep_rows_;  ///< Those that have more entries than the tiers hold.
};

}  // namespace spbench::slim
