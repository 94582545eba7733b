#include "kernels/primitives/mttkrp/mttkrp.hpp"

#include <fmt/format.h>

#include "base/unsupported.hpp"
#include "kernels/formats/tensor_coo/coo.hpp"
#include "kernels/primitives/mttkrp/expected_product.hpp"
#include "spbench/plugin.h"

namespace spbench {
namespace {

class Mttkrp : public Primitive {
 public:
  Mttkrp()
      : Primitive({.name = "mttkrp",
                   .kind = SparseKind::tensor,
                   .has_width = true,
                   .terms_worth_keeping = 16,
                   .plugin_form =
                       PluginForm{SPBENCH_MTTKRP, "coo", plain_coo_planner(), coords_planner()}}) {}

  /// The factors are always stored by rows.
  void normalize(Problem& problem) const override {
    problem.layout = Layout::row;
    problem.transposes_operand = false;
  }

  void refuse_unfit(std::string_view work, const Matrix& matrix,
                    const Problem& problem) const override {
    require_floating_point(work, matrix, problem.dtype);
    if (matrix.order() < 2)
      throw Unsupported(fmt::format("{} needs a tensor of order 2 or more", work));
  }

  SparseInput input_from(const Matrix& matrix, const Problem& problem,
                         const Team& team) const override {
    const Compaction compaction =
        problem.drops_empty_slices ? Compaction::always : problem.mode_compaction;
    return {matrix, std::make_shared<CooTensor>(matrix, compaction, team)};
  }

  std::vector<OperandSlot> operand_slots(const SparseInput& input,
                                         const Problem& problem) const override {
    std::vector<OperandSlot> slots;
    for (const Axis& rows : input.tensor->modes) slots.emplace_back(rows, problem.k);
    return slots;
  }

  void check_operands(const OperandSource& source, const Matrix& matrix,
                      const Problem& problem) const override {
    std::deque<Axis> modes;
    std::vector<OperandSlot> slots;
    for (const Index size : matrix.sizes)
      slots.emplace_back(modes.emplace_back(Axis::plain(modes.size(), size)), problem.k);
    source.check_shapes(slots);
  }

  std::vector<Output> outputs(const SparseInput& input, const Problem& problem) const override {
    std::vector<Output> all;
    for (const std::size_t mode : problem.output_modes(input.tensor->order))
      all.push_back({mode, &input.tensor->modes[mode], problem.k});
    return all;
  }

  Reference reference(const ReferenceInput& input) const override {
    return expected_product(*input.sparse.tensor, input.mode, input.operands, input.problem,
                            input.strictness);
  }

  std::string name_element(const ReferenceInput& input, Index row, Index column) const override {
    input.sparse.tensor->modes[input.mode].look_up(0, {&row, 1});
    return fmt::format("for mode {}, row {}, column {}", input.problem.mode_number(input.mode),
                       row + 1, column + 1);
  }

  /// A product of several small integers soon passes 2^24, and then f32 would not be exact.
  const OperandSource& exact_probe(Dtype dtype) const override {
    return dtype == Dtype::f32 ? sign_operands() : probe_operands();
  }

  SparseProbes sparse_probes(const SparseInput& input, const Problem& problem,
                             const Processes& processes) const override {
    return sparse_probes_for(*input.tensor, input.matrix, problem.dtype, problem.k, processes);
  }

  double flops(const SparseInput& input, const Problem& problem) const override {
    return static_cast<double>(input.tensor->nnz() * input.tensor->order) *
           static_cast<double>(problem.k);
  }

  Index operand_bytes_read(const SparseInput& input, const Problem& problem, std::size_t operand,
                           std::size_t mode) const override {
    if (operand == mode) return 0;
    return input.tensor->used_slices[operand] * problem.row_bytes();
  }
};

}  // namespace

const Primitive& mttkrp_primitive() {
  static const Mttkrp primitive;
  return primitive;
}

}  // namespace spbench
