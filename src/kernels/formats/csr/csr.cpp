#include "kernels/formats/csr/csr.hpp"

#include <fmt/format.h>

#include "kernels/formats/csr/reference.hpp"
#include "kernels/formats/triplet.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

KernelCode features_code(const Problem& problem, Index index_bits) {
  return {{"kernels/formats/csr/features.kernel.hpp"},
          fmt::format("CsrFeatures<Case, U{}, {}>", index_bits, problem.threads)};
}

}  // namespace

Format csr_format() {
  constexpr bool reads_any_operand = true;
  constexpr RowStorage offsets = RowStorage::offset_a_row;
  const auto whole_rows = triplet_kernel("kernels/formats/csr/rows.kernel.hpp", "CsrRows");
  const auto merge_path = triplet_kernel("kernels/formats/csr/merge.kernel.hpp", "CsrMerge");
  return {
      .name = "csr",
      .summary = "compressed sparse rows",
      .in_default_sweep = true,
      .can_replace_matrix = true,
      .variants = {
          {.name = "rows",
           .summary = "the textbook loop; threads get equal numbers of rows",
           .kernels = product_kernels(triplet_planner(offsets, cut_rows_evenly, whole_rows))},
          {.name = "balanced",
           .summary = "threads get whole rows, with about equal numbers of entries",
           .kernels = product_kernels(triplet_planner(offsets, cut_between_rows, whole_rows))},
          {.name = "merge",
           .summary = "merge path: threads get equal shares of the rows and entries combined",
           .kernels = product_kernels(triplet_planner(offsets, cut_merge_path, merge_path))},
          {.name = "features",
           .summary = "threads split the dense columns, as in GraphSAINT",
           .kernels = {{&spmm_primitive(), triplet_planner(offsets, cut_rows_evenly, features_code),
                        reads_any_operand}},
           .splits_dense_columns = true},
          {.name = "reference",
           .summary = "a plain loop that needs no compiler",
           .kernels = product_kernels(plan_reference, reads_any_operand),
           .serial = true,
           .is_prebuilt = true},
      }};
}

}  // namespace spbench
