#include "backends/cuda/variants.hpp"

#include "backends/cuda/csr.hpp"
#include "backends/cuda/slim.hpp"

namespace spbench::cuda {
namespace {

Planner for_real_types(Planner plan) {
  return [plan = std::move(plan)](const Matrix& matrix, const Problem& problem, const Team& team) {
    if (is_integer(problem.dtype) || is_complex(problem.dtype))
      throw Unsupported("cuda runs in f64 and f32 only");
    return plan(matrix, problem, team);
  };
}

}  // namespace

std::vector<Kernel> all_kernels() {
  const auto on_gpu = [](const char* name, const char* summary, Planner planner,
                         bool is_prebuilt = false) {
    return Variant{.name = name,
                   .summary = summary,
                   .plan = for_real_types(std::move(planner)),
                   .is_prebuilt = is_prebuilt,
                   .reads_any_operand = true,
                   .device = Device::cuda};
  };
  static const std::vector<std::pair<std::string_view, Variant>> variants{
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
  std::vector<Kernel> kernels;
  for (const auto& [format, variant] : variants)
    kernels.push_back({&find_format(format), &variant, Device::cuda});
  return kernels;
}

}  // namespace spbench::cuda
