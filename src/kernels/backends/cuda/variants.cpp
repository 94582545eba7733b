#include "kernels/backends/cuda/variants.hpp"

#include "base/unsupported.hpp"
#include "kernels/backends/cuda/csr.hpp"
#include "kernels/backends/cuda/slim.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench::cuda {
namespace {

Planner for_real_types(Planner plan) {
  return
      [plan = std::move(plan)](const SparseInput& input, const Problem& problem, const Team& team) {
        if (is_integer(problem.dtype) || is_complex(problem.dtype))
          throw Unsupported("cuda runs in f64 and f32 only");
        return plan(input, problem, team);
      };
}

}  // namespace

std::vector<Registration> variants() {
  constexpr bool reads_any_operand = true;
  const auto on_gpu = [](const char* name, const char* summary, Planner planner,
                         bool is_prebuilt = false) {
    return Variant{
        .name = name,
        .summary = summary,
        .kernels = product_kernels(for_real_types(std::move(planner)), reads_any_operand),
        .is_prebuilt = is_prebuilt,

        .device = Device::cuda};
  };
  return {
      {"csr", on_gpu("rows", "one thread per row; in SpMM, one per 16 bytes of each result row",
                     rows_planner(RowThreads::one_team))},
      {"csr", on_gpu("vector", "a group of threads per row, sized by the mean row length",
                     rows_planner(RowThreads::by_mean_length))},
      {"csr",
       on_gpu("merge", "merge path: each tile has an equal share of the rows and entries combined",
              merge_planner())},
      {"csr", on_gpu("cusparse", "cuSPARSE's fastest CSR algorithm, after its preprocessing step",
                     rows_planner(RowThreads::one_team), true)},
      {"slim",
       on_gpu("slim",
              "tiles with about equal numbers of entries; one bit marks where each row ends",
              slim_planner())}};
}

}  // namespace spbench::cuda
