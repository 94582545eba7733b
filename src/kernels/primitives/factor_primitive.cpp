#include "kernels/primitives/factor_primitive.hpp"

#include <fmt/format.h>

#include <deque>
#include <memory>

#include "base/unsupported.hpp"
#include "kernels/formats/tensor_coo/coo.hpp"

namespace spbench {

FactorPrimitive::FactorPrimitive(std::string_view own_name, int plugin_code)
    : Primitive(
          {.name = own_name,
           .kind = SparseKind::tensor,
           .has_width = true,
           .terms_worth_keeping = 16,
           .plugin_form = PluginForm{plugin_code, "coo", plain_coo_planner(), coords_planner()}}) {}

// The factors are always stored by rows.
void FactorPrimitive::normalize(Problem& problem) const {
  problem.layout = Layout::row;
  problem.transposes_operand = false;
}

void FactorPrimitive::refuse_unfit(std::string_view work, const Matrix& matrix,
                                   const Problem& problem) const {
  require_floating_point(work, matrix, problem.dtype);
  if (matrix.order() < 2)
    throw Unsupported(fmt::format("{} needs a tensor of order 2 or more", work));
}

SparseInput FactorPrimitive::input_from(const Matrix& matrix, const Problem& problem,
                                        const Team& team) const {
  const Compaction compaction =
      problem.drops_empty_slices ? Compaction::always : problem.mode_compaction;
  return {matrix, std::make_shared<CooTensor>(matrix, compaction, team)};
}

std::vector<OperandSlot> FactorPrimitive::operand_slots(const SparseInput& input,
                                                        const Problem& problem) const {
  std::vector<OperandSlot> slots;
  for (const Axis& rows : input.tensor->modes)
    slots.emplace_back(rows, problem.factor_width(slots.size()));
  return slots;
}

void FactorPrimitive::check_operands(const OperandSource& source, const Matrix& matrix,
                                     const Problem& problem) const {
  std::deque<Axis> modes;
  std::vector<OperandSlot> slots;
  for (std::size_t mode = 0; mode < matrix.order(); ++mode) {
    slots.emplace_back(modes.emplace_back(Axis::plain(mode, matrix.sizes[mode])),
                       problem.factor_width(mode));
  }
  source.check_shapes(slots);
}

std::vector<Output> FactorPrimitive::outputs(const SparseInput& input,
                                             const Problem& problem) const {
  std::vector<Output> all;
  for (const std::size_t mode : problem.output_modes(input.tensor->order))
    all.push_back({mode, &input.tensor->modes[mode], problem.product_width(mode)});
  return all;
}

std::string FactorPrimitive::name_element(const ReferenceInput& input, Index row,
                                          Index column) const {
  input.sparse.tensor->modes[input.mode].look_up(0, {&row, 1});
  return fmt::format("for mode {}, row {}, column {}", input.problem.mode_number(input.mode),
                     row + 1, column + 1);
}

// A product of several small integers soon passes 2^24, and then f32 would not be exact.
const OperandSource& FactorPrimitive::exact_probe(Dtype dtype) const {
  return dtype == Dtype::f32 ? sign_operands() : probe_operands();
}

SparseProbes FactorPrimitive::sparse_probes(const SparseInput& input, const Problem& problem,
                                            const Processes& processes) const {
  return sparse_probes_for(*input.tensor, input.matrix, problem.dtype, problem.k, processes);
}

Index FactorPrimitive::operand_bytes_read(const SparseInput& input, const Problem& problem,
                                          std::size_t operand, std::size_t mode) const {
  if (operand == mode) return 0;
  return input.tensor->used_slices[operand] * problem.factor_row_bytes(operand);
}

}  // namespace spbench
