#include "api/array_checks.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

std::vector<std::int64_t> coordinates_of(const Axis& axis) {
  const std::size_t modes = axis.modes.size();
  std::vector<std::int64_t> all(axis.count * modes);
  Buffer<Index> some;
  for_each_batch({0, axis.count}, [&](Range range) {
    for (std::size_t mode = 0; mode < modes; ++mode) {
      axis.read_coordinates(mode, range, some);
      for (Index i = 0; i < some.size(); ++i)
        all[(range.begin + i) * modes + mode] = static_cast<std::int64_t>(some[i]);
    }
  });
  return all;
}

}  // namespace

PreparedMatrix prepare(const Tensor& tensor, const PrepareOptions& options) {
  FlattenOptions flattening;
  for (const int mode : options.col_modes) {
    api::require_mode(mode, tensor.order());
    flattening.column_modes.push_back(mode + 1);
  }
  flattening.transpose = options.transpose;
  flattening.compaction = options.compaction;
  return PreparedMatrix(api::prepare_state(
      tensor, options.k == 1 ? spmv_primitive() : spmm_primitive(), options, {}, flattening));
}

std::uint64_t PreparedMatrix::rows() const { return state().matrix->rows.count; }
std::uint64_t PreparedMatrix::cols() const { return state().matrix->columns.count; }

const std::vector<std::size_t>& PreparedMatrix::row_modes() const {
  return state().matrix->rows.modes;
}
const std::vector<std::size_t>& PreparedMatrix::col_modes() const {
  return state().matrix->columns.modes;
}

std::vector<std::int64_t> PreparedMatrix::row_coords() const {
  return coordinates_of(state().matrix->rows);
}
std::vector<std::int64_t> PreparedMatrix::col_coords() const {
  return coordinates_of(state().matrix->columns);
}

void PreparedMatrix::apply(ConstArray x, Array y) const {
  State& own = state();
  const Problem& problem = own.problem();
  api::require_array("x", x, problem.dtype, cols(), problem.k);
  api::require_array("the output", api::for_reading(y), problem.dtype, rows(), problem.k);
  api::require_no_overlap("x", x, y);

  const std::scoped_lock turn(own.turn);
  (*own.product)(x.data, y.data);
}

}  // namespace spbench
