#pragma once

#include "kernels/kernel.hpp"

namespace spbench {

/// An SpMM kernel for arrays that have a row for each of the matrix's columns or rows, in order. If
/// the format numbers them in its own way, as `levels` may, each call copies them.
class PlainProduct {
 public:
  explicit PlainProduct(std::shared_ptr<Kernel> kernel);

  Kernel& kernel() const { return *kernel_; }

  void operator()(const void* operand, void* result);
  /// As `Kernel::poison`.
  void poison(const Team& team, Bytes& result) {
    kernel_->poison(team, result_ ? result_->elements : result);
  }

 private:
  /// A dense matrix in the format's own numbering.
  struct Renumbered {
    DenseForm form;
    Bytes elements;
  };

  bool gains_from_aligning(const void* operand) const;
  const void* aligned_copy(const void* operand);
  std::optional<Renumbered> renumbered(DenseForm form, Index plain_rows) const;
  void copy_rows(Index rows, const DenseForm& source_form, const void* source,
                 const DenseForm& target_form, void* target) const;

  std::shared_ptr<Kernel> kernel_;
  std::optional<Renumbered> operand_;
  std::optional<Renumbered> result_;
  Bytes aligned_operand_;
};

}  // namespace spbench
