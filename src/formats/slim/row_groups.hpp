#pragma once

#include <span>
#include <vector>

#include "formats/slim/layout.kernel.hpp"
#include "system/memory.hpp"
#include "tensor/matrix.hpp"

namespace spbench::slim {

/// One window's rows, in bands and in groups by length. Reuse an object from window to window.
class RowGroups {
 public:
  RowGroups(const Matrix& matrix, Index slice_rows) : matrix_(matrix), slice_rows_(slice_rows) {}

  void assign(Range rows);

  std::span<const kernel::SlimBand> bands() const { return bands_; }
  std::span<const kernel::SlimGroup> groups() const { return groups_; }
  /// The positions in the window of the groups' rows, shortest first. Empty if the window is one
  /// group of whole, aligned slices.
  std::span<const kernel::U16> row_order() const { return row_order_; }

  /// One for each entry outside the bands, and for each of a band's first row.
  Index stored_column_count() const;

  /// True if the window's entries are stored in the order that CSR has.
  bool keeps_entry_order() const;

  /// Where each of the window's values is stored.
  void place_entries(Buffer<Index>& targets) const;

  /// The stored columns of a window that has bands, given where its values go.
  void lay_out_columns(std::span<const Index> targets, Buffer<Index>& stored) const;

 private:
  Index start(Index row) const { return offsets_[row] - offsets_.front(); }
  Index length(Index row) const { return offsets_[row + 1] - offsets_[row]; }
  Index band_entries() const;

  bool repeats_row_above(Index row) const;
  void find_bands(Index rows);
  void sort_by_length(Index rows);

  const Matrix& matrix_;
  Index slice_rows_;
  Buffer<Index> offsets_;
  Buffer<Index> columns_;  ///< Read only in a search for bands.
  std::vector<kernel::SlimBand> bands_;
  std::vector<kernel::SlimGroup> groups_;
  std::vector<kernel::U16> row_order_;
};

}  // namespace spbench::slim
