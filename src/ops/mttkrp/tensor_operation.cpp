#include "ops/mttkrp/tensor_operation.hpp"

#include <deque>
#include <set>
#include <utility>

#include "spbench/plugin.h"

namespace spbench {

TensorOperation::TensorOperation(OperationFacts facts) : Operation(std::move(facts)) {
  has_width = true;
  spreads_over_ranks = true;
  keeps_modes = true;
}

std::optional<Variant> TensorOperation::own_entry(const Variant& variant) const {
  Variant entry = variant;
  entry.plugin_operation = {"mttkrp", SPBENCH_MTTKRP};
  return entry;
}

std::string TensorOperation::why_not(const Variant& variant) const {
  return "it is a kernel for a matrix, so " + Operation::why_not(variant);
}

// The factors are always stored by rows.
void TensorOperation::normalize(Problem& problem) const {
  problem.layout = Layout::row;
  problem.transposes_operand = false;
}

std::vector<Problem> TensorOperation::variations(Problem problem, const RunOptions& run,
                                                 std::size_t /*order*/) const {
  const std::set<int> kept(run.flatten.modes.begin(), run.flatten.modes.end());
  problem.mode_numbers.assign(kept.begin(), kept.end());
  // A rank holds only the rows that its own entries select.
  problem.mode_compaction = run.mpi ? Compaction::always : run.flatten.compaction;
  return {problem};
}

void TensorOperation::check_operands(const OperandSource& source, const Matrix& matrix,
                                     const Problem& problem) const {
  std::deque<Axis> modes;
  std::vector<OperandSlot> slots;
  for (const Index size : matrix.sizes)
    slots.emplace_back(modes.emplace_back(Axis::plain(modes.size(), size)), problem.k);
  source.check_shapes(slots);
}

void TensorOperation::refuse_unfit(const CaseContext& context) const {
  const Dtype dtype = context.problem.dtype;
  if (is_integer(dtype) || is_complex(dtype)) {
    throw Unsupported(fmt::format(
        "{} runs in f64 and f32 only{}", name,
        context.matrix.is_complex ? "; '--values ones' replaces every value with 1" : ""));
  }
  if (context.matrix.order() < 2)
    throw Unsupported(fmt::format("{} needs a tensor of order 2 or more", name));
}

}  // namespace spbench
