#include "kernels/primitives/spmm/spmm.hpp"

#include "kernels/formats/triplet.hpp"
#include "kernels/primitives/spmm/expected_rows.hpp"
#include "spbench/plugin.h"

namespace spbench {
namespace {

class MatrixProduct : public Primitive {
 public:
  MatrixProduct(std::string_view own_name, int plugin_code)
      : Primitive({.name = own_name,
                   .has_width = plugin_code == SPBENCH_SPMM,
                   .is_matrix_product = true,
                   .plugin_form = PluginForm{
                       plugin_code, "csr",
                       triplet_planner(RowStorage::offset_a_row, cut_between_rows, {})}}) {}

  void normalize(Problem& problem) const override {
    if (!has_width) problem.layout = Layout::row;
  }

  std::vector<OperandSlot> operand_slots(const SparseInput& input,
                                         const Problem& problem) const override {
    OperandSlot slot(input.matrix.columns, width(problem));
    slot.by_columns = problem.operand_by_columns();
    slot.is_conjugated = problem.operand_is_conjugated();
    return {slot};
  }

  std::vector<Output> outputs(const SparseInput& input, const Problem& problem) const override {
    return {{0, &input.matrix.rows, width(problem)}};
  }

  Reference reference(const ReferenceInput& input) const override {
    return {input.problem.dtype, input.sparse.matrix.rows.count, input.problem.k,
            [input](Range rows, ExpectedElements& target) {
              expect_product_rows(input, rows, target);
            }};
  }

  SparseProbes sparse_probes(const SparseInput& input, const Problem& problem,
                             const Processes& processes) const override {
    return sparse_probes_for(input.matrix, problem.dtype, problem.k, processes);
  }

  double flops(const SparseInput& input, const Problem& problem) const override {
    return (is_complex(problem.dtype) ? 8 : 2) * static_cast<double>(input.matrix.nnz()) *
           static_cast<double>(problem.k);
  }

 private:
  std::optional<Index> width(const Problem& problem) const {
    return has_width ? std::optional(problem.k) : std::nullopt;
  }
};

}  // namespace

const Primitive& spmv_primitive() {
  static const MatrixProduct primitive("spmv", SPBENCH_SPMV);
  return primitive;
}

const Primitive& spmm_primitive() {
  static const MatrixProduct primitive("spmm", SPBENCH_SPMM);
  return primitive;
}

std::vector<KernelEntry> product_kernels(const Planner& plan, bool reads_any_operand) {
  return {{&spmv_primitive(), plan, reads_any_operand},
          {&spmm_primitive(), plan, reads_any_operand}};
}

}  // namespace spbench
