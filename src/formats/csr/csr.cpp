#include "formats/csr/csr.hpp"

#include <fmt/format.h>

#include "formats/csr/reference.hpp"
#include "formats/triplet.hpp"

namespace spbench {
namespace {

KernelCode features_code(const Problem& problem, Index index_bits) {
  return {{"formats/csr/features.kernel.hpp"},
          fmt::format("CsrFeatures<Case, U{}, {}>", index_bits, problem.threads)};
}

}  // namespace

Format csr_format() {
  constexpr RowStorage offsets = RowStorage::offset_a_row;
  const auto whole_rows = triplet_kernel("formats/csr/rows.kernel.hpp", "CsrRows");
  const auto merge_path = triplet_kernel("formats/csr/merge.kernel.hpp", "CsrMerge");
  return {.name = "csr",
          .summary = "compressed sparse rows",
          .in_default_sweep = true,
          .can_replace_matrix = true,
          .variants = {
              {.name = "rows",
               .summary = "the textbook loop; threads get equal numbers of rows",
               .plan = triplet_planner(offsets, cut_rows_evenly, whole_rows)},
              {.name = "balanced",
               .summary = "threads get whole rows, with about equal numbers of entries",
               .plan = triplet_planner(offsets, cut_between_rows, whole_rows)},
              {.name = "merge",
               .summary = "merge path: threads get equal shares of the rows and entries combined",
               .plan = triplet_planner(offsets, cut_merge_path, merge_path)},
              {.name = "features",
               .summary = "threads split the dense columns, as in GraphSAINT",
               .plan = triplet_planner(offsets, cut_rows_evenly, features_code),
               .splits_dense_columns = true,
               .reads_any_operand = true},
              {.name = "reference",
               .summary = "a plain loop that needs no compiler",
               .plan = plan_reference,
               .serial = true,
               .is_prebuilt = true,
               .reads_any_operand = true},
          }};
}

}  // namespace spbench
