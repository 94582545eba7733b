#include "ops/spmm/spmm.hpp"

#include "ops/spmm/expected_rows.hpp"
#include "spbench/plugin.h"

namespace spbench {

std::optional<Variant> MatrixProduct::own_entry(const Variant& variant) const {
  Variant entry = variant;
  entry.plugin_operation = {name, plugin_code_};
  return entry;
}

std::vector<OperandSlot> MatrixProduct::operand_slots(const Matrix& matrix,
                                                      const Problem& problem) const {
  OperandSlot slot(matrix.columns, has_width ? std::optional(problem.k) : std::nullopt);
  slot.by_columns = problem.operand_by_columns();
  slot.is_conjugated = problem.operand_is_conjugated();
  return {slot};
}

void MatrixProduct::expect(const ReferenceInput& input, Range rows,
                           ExpectedElements& target) const {
  expect_product_rows(input, rows, target);
}

double MatrixProduct::flops(const Matrix& matrix, const Problem& problem) const {
  return (is_complex(problem.dtype) ? 8 : 2) * static_cast<double>(matrix.nnz()) *
         static_cast<double>(problem.k);
}

const Operation& spmm_operation() {
  static const MatrixProduct operation({.id = Op::spmm,
                                        .name = "spmm",
                                        .other_name = "ttm",
                                        .has_width = true,
                                        .spreads_over_ranks = true},
                                       SPBENCH_SPMM);
  return operation;
}

}  // namespace spbench
