// What `--op` names: one call of a primitive's kernel, or an algorithm that calls such kernels.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "bench/measure/result_file.hpp"
#include "kernels/primitive.hpp"

namespace spbench {

class Preparation;
class Workload;

struct Operation {
  Op id;
  std::string_view name;
  std::string_view other_name{};  ///< `--op` takes it too.
  const Primitive* primitive;
  /// Throws Unsupported, and what `Preparation::prepare` throws.
  std::unique_ptr<Workload> (*make_workload)(Preparation&);
  bool spreads_over_processes = false;

  // For an algorithm.
  std::vector<std::string_view> steps{};
  bool has_step_records = false;  ///< Otherwise the steps' times are figures of the one record.
  ResultForm result_form = ResultForm::entries;
  /// Its one operand, if it does not take those of its primitive.
  OperandSlot (*own_operand)(const Matrix&, const Problem&) = nullptr;

  /// What it allocates beside a kernel, so that a case can be refused before packing.
  double (*bytes_needed)(const SparseInput&, const Problem&) = nullptr;

  /// An algorithm also does dense work, on the CPU and with BLAS.
  bool is_algorithm() const { return !steps.empty(); }
  SparseKind kind() const { return primitive->kind; }
  bool takes_tensor() const { return kind() == SparseKind::tensor; }
  bool has_width() const { return primitive->has_width; }

  bool is_done_by(const Variant& variant) const {
    return variant.kernel_for(*primitive) != nullptr &&
           (variant.device == Device::cpu || !is_algorithm());
  }

  /// Resets what has no effect on it, so that it stays out of a case's name.
  void normalize(Problem& problem) const {
    primitive->normalize(problem);
    if (!is_algorithm()) return;
    // It makes its kernels' operands itself, and a factor's row for an empty slice is always 0.
    problem.transposes_operand = false;
    problem.drops_empty_slices = true;
  }

  /// Throws InputError unless the source can fill the dense operands.
  void check_operands(const OperandSource& source, const Matrix& matrix,
                      const Problem& problem) const {
    if (own_operand == nullptr) return primitive->check_operands(source, matrix, problem);
    source.check_shapes(std::vector{own_operand(matrix, problem)});
  }
};

}  // namespace spbench
