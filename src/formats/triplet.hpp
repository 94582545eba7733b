// The packing that COO and CSR share: plain typed arrays of rows, columns and values.
#pragma once

#include "formats/cuts.hpp"
#include "formats/format.hpp"

namespace spbench {

enum class RowStorage { id_an_entry, offset_a_row };

struct TripletKernel {
  RowStorage row_storage;
  CutRule cut;
  /// Of a template over the element type, the index type and k.
  std::string_view header;
  std::string_view name;
  /// In place of a template: a kernel that is compiled into the program.
  const kernel::Phases* (*built_in)(Dtype dtype, int index_bytes) = nullptr;
};

Index triplet_bytes(const Matrix& matrix, const Problem& problem, RowStorage row_storage);

/// A Variant's `pack`.
decltype(Variant::pack) triplet_packer(const TripletKernel& kernel);

}  // namespace spbench
