#include "ops/sddmm/sddmm.hpp"

#include <map>

#include "ops/sddmm/csr.hpp"
#include "ops/sddmm/expected_entries.hpp"
#include "ops/sddmm/slim.hpp"

namespace spbench {
namespace {

class Sddmm : public KernelOperation {
 public:
  Sddmm()
      : KernelOperation(
            {.id = Op::sddmm, .name = "sddmm", .has_width = true, .spreads_over_ranks = true}) {}

  std::optional<Variant> own_entry(const Variant& variant) const override {
    static const std::map<std::string_view, Planner> planners{
        {"rows", sddmm::rows_planner(cut_rows_evenly)},
        {"balanced", sddmm::rows_planner(cut_between_rows)},
        {"reference", sddmm::reference_planner()},
        {"slim", sddmm::slim_planner()}};
    if (variant.device != Device::cpu || !planners.contains(variant.name)) return std::nullopt;
    return with_planner(variant, planners.at(variant.name));
  }

  /// A dot product runs along a row of each operand, so both are always stored by rows.
  void normalize(Problem& problem) const override {
    problem.layout = Layout::row;
    problem.transposes_operand = false;
  }

  std::vector<OperandSlot> operand_slots(const Matrix& matrix,
                                         const Problem& problem) const override {
    return {OperandSlot(matrix.rows, problem.k), OperandSlot(matrix.columns, problem.k)};
  }

  ResultShape result_shape() const override { return ResultShape::entries; }

  void expect(const ReferenceInput& input, Range entries, ExpectedElements& target) const override {
    sddmm::expect_entries(input, entries, target);
  }

  double flops(const Matrix& matrix, const Problem& problem) const override {
    const auto k = static_cast<double>(problem.k);
    return (is_complex(problem.dtype) ? 8 * k + 6 : 2 * k + 1) * static_cast<double>(matrix.nnz());
  }
};

}  // namespace

const Operation& sddmm_operation() {
  static const Sddmm operation;
  return operation;
}

}  // namespace spbench
