#include "kernels/formats/packed_matrix.hpp"

namespace spbench {

Workspace PackedMatrix::workspace() const {
  return {static_cast<double>(matrix_.columns.count), static_cast<double>(matrix_.rows.count)};
}

double PackedMatrix::result_bytes(std::size_t /*mode*/) const {
  const Workspace needs = workspace();
  if (needs.result_has_entries)
    return static_cast<double>(matrix_.nnz() * problem().element_bytes());
  return needs.result_rows * static_cast<double>(problem().row_bytes());
}

DenseForm PackedMatrix::result_form(std::size_t /*mode*/) const {
  if (workspace().result_has_entries) return {matrix_.nnz()};
  return {static_cast<Index>(workspace().result_rows), problem().k, problem().result_by_columns(),
          result_row_map()};
}

}  // namespace spbench
