#include "kernels/primitives/spmm/plain_product.hpp"
#include <cstdint>

namespace spbench {

PlainProduct::PlainProduct(std::shared_ptr<Kernel> kernel) : kernel_(std::move(kernel)) {
  const Packed& packed = *kernel_->packed;
  const Problem& problem = packed.problem();
  operand_ = renumbered({static_cast<Index>(packed.workspace().operand_rows), problem.k,
                         problem.operand_by_columns(), packed.operand_row_map()},
                        kernel_->input.matrix.columns.count);
  result_ = renumbered(packed.result_form(0), kernel_->input.matrix.rows.count);
}

void PlainProduct::operator()(const void* operand, void* result) {
  const Index columns = kernel_->input.matrix.columns.count;
  const Index rows = kernel_->input.matrix.rows.count;
  if (operand_) {
    const DenseForm& form = operand_->form;
    copy_rows(columns, {columns, form.k, form.by_columns}, operand, form, operand_->elements.as());
    operand = operand_->elements.as();
  } else if (gains_from_aligning(operand)) {
    operand = aligned_copy(operand);
  }
  (*kernel_)({{&operand, 1}, result_ ? result_->elements.as() : result});
  if (!result_) return;
  const DenseForm& form = result_->form;
  copy_rows(rows, form, result_->elements.as(), {rows, form.k, form.by_columns}, result);
}

// A row of whole cache lines that starts inside one takes a line more, and splits its loads.
bool PlainProduct::gains_from_aligning(const void* operand) const {
  constexpr Index reads_that_repay_a_copy = 32;
  const Problem& problem = kernel_->problem();
  const Matrix& matrix = kernel_->input.matrix;
  return problem.row_bytes() % cache_line_bytes == 0 && !problem.operand_by_columns() &&
         reinterpret_cast<std::uintptr_t>(operand) % cache_line_bytes != 0 &&
         matrix.nnz() > reads_that_repay_a_copy * matrix.columns.count;
}

const void* PlainProduct::aligned_copy(const void* operand) {
  const Problem& problem = kernel_->problem();
  const Index columns = kernel_->input.matrix.columns.count;
  if (aligned_operand_.size() == 0) aligned_operand_ = Bytes(columns * problem.row_bytes());
#pragma omp parallel for num_threads(problem.threads)
  for (Index part = 0; part < problem.parts(); ++part) {
    const Range own = share(columns, part, problem.parts());
    std::copy_n(static_cast<const std::byte*>(operand) + own.begin * problem.row_bytes(),
                own.size() * problem.row_bytes(),
                aligned_operand_.as<std::byte>() + own.begin * problem.row_bytes());
  }
  return aligned_operand_.as();
}

std::optional<PlainProduct::Renumbered> PlainProduct::renumbered(DenseForm form,
                                                                 Index plain_rows) const {
  if (form.rows == plain_rows && std::ranges::is_sorted(form.row_map) &&
      std::ranges::count(form.row_map, nowhere) == 0)
    return std::nullopt;
  Bytes elements(form.rows * kernel_->problem().row_bytes());
  std::fill_n(elements.as<std::byte>(), elements.size(), std::byte{});
  return Renumbered{std::move(form), std::move(elements)};
}

// A row that the source lacks is 0.
void PlainProduct::copy_rows(Index rows, const DenseForm& source_form, const void* source,
                             const DenseForm& target_form, void* target) const {
  const Problem& problem = kernel_->problem();
  const auto copy_row = [&](auto zero, Index row) {
    using T = decltype(zero);
    for (Index c = 0; c < problem.k; ++c) {
      const Index from = source_form.position(row, c);
      static_cast<T*>(target)[target_form.position(row, c)] =
          from == nowhere ? zero : static_cast<const T*>(source)[from];
    }
  };
#pragma omp parallel for num_threads(problem.threads)
  for (Index part = 0; part < problem.parts(); ++part) {
    const Range own = share(rows, part, problem.parts());
    with_element(problem.dtype, [&](auto zero) {
      for (Index row = own.begin; row < own.end; ++row) copy_row(zero, row);
    });
  }
}

}  // namespace spbench
