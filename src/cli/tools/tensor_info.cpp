#include "cli/tools/tensor_info.hpp"

#include <cmath>

#include "base/system/parallel.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/entry_hash.hpp"
#include "data/tensor/flatten.hpp"
#include "kernels/registry.hpp"

namespace spbench {
namespace {

constexpr Index spy_height = 20;
constexpr Index spy_width = 64;

TensorInfo::Side describe_side(const Axis& axis, const FlattenOptions& flattening) {
  const std::vector<std::size_t> in_file = kept_modes(flattening, max_order);
  TensorInfo::Side side{{}, axis.count, axis.compacted};
  for (const std::size_t mode : axis.modes)
    side.modes.push_back(static_cast<int>(in_file[mode]) + 1);
  return side;
}

std::vector<StoredSize> size_formats(const Matrix& matrix, Dtype dtype) {
  const Problem problem{.dtype = dtype, .threads = worker_count(), .padding_limit = HUGE_VAL};
  const Team team(problem.threads, Binding::none);
  std::vector<StoredSize> sizes;
  for (const Format& format : all_formats()) {
    if (format.kind != SparseKind::matrix) continue;
    try {
      const double bytes =
          format.variants.front().kernels.front().plan({matrix}, problem, team)->bytes();
      sizes.push_back(
          {format.name, bytes < 0x1p63 ? std::optional(static_cast<Index>(bytes)) : std::nullopt});
    } catch (const OutOfMemory&) {
      sizes.push_back({format.name, std::nullopt});
    }
  }
  return sizes;
}

}  // namespace

TensorInfo gather_info(const std::string& label, const LoadedMatrix& loaded,
                       std::optional<Dtype> asked) {
  const Matrix& matrix = loaded.matrix;
  const Dtype dtype = asked.value_or(usual_dtype(matrix.is_complex));
  const double cells =
      matrix.rows.approximate_logical_size() * matrix.columns.approximate_logical_size();
  const Contraction with_itself(matrix);
  return {.tensor = label,
          .dialect = loaded.dialect,
          .fingerprint = fingerprint(matrix),
          .sizes = matrix.sizes,
          .nnz = matrix.nnz(),
          .density = matrix.nnz() > 0 ? static_cast<double>(matrix.nnz()) / cells : 0,
          .duplicates = matrix.merged_duplicates,
          .empty_slices = count_empty_slices(matrix),
          .distinct_values = count_distinct_values(matrix),
          .rows = describe_side(matrix.rows, loaded.flattening),
          .columns = describe_side(matrix.columns, loaded.flattening),
          .row_lengths = measure_row_lengths(matrix),
          .self_products = with_itself.products(),
          .self_product_entries = std::round(with_itself.expected_entries()),
          .dtype = dtype,
          .format_sizes = size_formats(matrix, dtype),
          .spy = spy_grid(matrix, spy_height, spy_width)};
}

}  // namespace spbench
