// The packing that COO and CSR share: plain typed arrays of rows, columns and values.
#pragma once

#include "kernels/formats/cuts.hpp"
#include "kernels/formats/format.hpp"

namespace spbench {

enum class RowStorage { id_an_entry, offset_a_row };

class PackedTriplet : public PackedMatrix {
 public:
  using Coder = std::function<KernelCode(const Problem&, Index index_bits)>;

  PackedTriplet(const Matrix& matrix, const Problem& problem, RowStorage row_storage, CutRule cut,
                Coder coder);

  Workspace workspace() const override;
  Index index_bits() const override { return 8 * columns_.width(); }
  std::string detail() const override { return {}; }
  KernelCode code() const override { return coder_(problem(), index_bits()); }
  Cuts assemble(const Team& /*team*/) override { return make_cuts(matrix(), problem(), cut_); }

 protected:
  /// For a kernel that leaves out the rows or the columns.
  void mark_read(bool rows, bool columns) {
    rows_.is_read = rows;
    columns_.is_read = columns;
  }

 private:
  void fill(const Team& team) override;

  RowStorage row_storage_;
  CutRule cut_;
  Coder coder_;
  FormatArray& rows_;
  FormatArray& columns_;
  FormatArray& values_;
};

Planner triplet_planner(RowStorage row_storage, CutRule cut, PackedTriplet::Coder coder);

/// For a template over the Product and the index type.
PackedTriplet::Coder triplet_kernel(std::string header, std::string name);

}  // namespace spbench
