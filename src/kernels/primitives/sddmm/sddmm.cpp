#include "kernels/primitives/sddmm/sddmm.hpp"

#include "kernels/primitives/sddmm/csr.hpp"
#include "kernels/primitives/sddmm/expected_entries.hpp"
#include "kernels/primitives/sddmm/slim.hpp"

namespace spbench {
namespace {

class Sddmm : public Primitive {
 public:
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function.
  Sddmm()
      : Primitive({.name = "sddmm",
                   .has_width = true,
                   .plugin_form = PluginForm{0, "csr", sddmm::rows_planner(cut_between_rows)}}) {}
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

  std::vector<Registration> kernels() const override {
    const auto on = [this](const char* format, const char* variant, const Planner& plan) {
      return Registration{format, {.name = variant, .kernels = {{this, plan}}}};
    };
    return {on("csr", "rows", sddmm::rows_planner(cut_rows_evenly)),
            on("csr", "balanced", sddmm::rows_planner(cut_between_rows)),
            on("csr", "reference", sddmm::reference_planner()),
            on("slim", "slim", sddmm::slim_planner())};
  }

  /// A dot product runs along a row of each operand, so both are always stored by rows.
  void normalize(Problem& problem) const override {
    problem.layout = Layout::row;
    problem.transposes_operand = false;
  }

  std::vector<OperandSlot> operand_slots(const SparseInput& input,
                                         const Problem& problem) const override {
    return {OperandSlot(input.matrix.rows, problem.k),
            OperandSlot(input.matrix.columns, problem.k)};
  }

  Reference reference(const ReferenceInput& input) const override {
    return {input.problem.dtype, input.sparse.matrix.nnz(), 1,
            [input](Range entries, ExpectedElements& target) {
              sddmm::expect_entries(input, entries, target);
            }};
  }

  double flops(const SparseInput& input, const Problem& problem) const override {
    const auto k = static_cast<double>(problem.k);
    return (is_complex(problem.dtype) ? 8 * k + 6 : 2 * k + 1) *
           static_cast<double>(input.matrix.nnz());
  }
};

}  // namespace

const Primitive& sddmm_primitive() {
  static const Sddmm primitive;
  return primitive;
}

}  // namespace spbench
