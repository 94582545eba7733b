#pragma once

#include <span>
#include <vector>

#include "core/memory.hpp"
#include "formats/slim/layout.kernel.hpp"
#include "tensor/matrix.hpp"

namespace spbench::slim {

/// One window's rows, grouped by length. Reuse an object from window to window.
class RowGroups {
 public:
  void assign(const Matrix& matrix, Range rows);

  std::span<const kernel::SlimGroup> groups() const { return groups_; }
  /// The rows' positions in the window, shortest first. Empty if there is just one group.
  std::span<const kernel::U16> places() const { return places_; }

  /// True if the window's entries are stored in the order that CSR has.
  bool keeps_entry_order(Index slice_rows) const;

  /// Where each of the window's entries is stored.
  void place_entries(Index slice_rows, Buffer<Index>& targets) const;

 private:
  Index length(Index row) const { return offsets_[row + 1] - offsets_[row]; }
  void sort_by_length(Index rows);

  Buffer<Index> offsets_;
  std::vector<kernel::SlimGroup> groups_;
  std::vector<kernel::U16> places_;
};

}  // namespace spbench::slim
