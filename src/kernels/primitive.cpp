#include "kernels/primitive.hpp"

#include <fmt/format.h>

namespace spbench {

SparseKind Variant::kind() const { return kernels.front().primitive->kind; }

std::string Primitive::name_element(const ReferenceInput& input, Index row, Index column) const {
  const Output output = outputs(input.sparse, input.problem).front();
  if (output.rows != nullptr && input.problem.k == 1) return fmt::format("stored row {}", row + 1);
  if (output.rows == nullptr) {
    column = input.sparse.matrix.column_ids[row];
    row = input.sparse.matrix.row_of(row);
  }
  return fmt::format("stored row {}, column {}", row + 1, column + 1);
}

}  // namespace spbench
