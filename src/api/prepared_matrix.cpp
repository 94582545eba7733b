#include <algorithm>
#include <atomic>
#include "api/array_checks.hpp"
#include "api/choose_kernel.hpp"
#include "api/own_thread.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"
#include "base/system/parallel.hpp"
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

bool are_equal(const IndexArray& a, const IndexArray& b) {
  std::atomic<bool> equal = a.size() == b.size();
  parallel_ranges(equal ? a.size() : 0, piece_size, [&](Range range) {
    Buffer<Index> own;
    Buffer<Index> other;
    a.read(range, own);
    b.read(range, other);
    if (own != other) equal = false;
  });
  return equal;
}

bool have_one_pattern(const Matrix& a, const Matrix& b) {
  return a.sizes == b.sizes && are_equal(a.row_offsets, b.row_offsets) &&
         are_equal(a.column_ids, b.column_ids) &&
         std::ranges::equal(a.rows.coordinates, b.rows.coordinates, are_equal) &&
         std::ranges::equal(a.columns.coordinates, b.columns.coordinates, are_equal);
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
  return PreparedMatrix(api::prepare_state(tensor,
                                           options.k == 1 ? spmv_primitive() : spmm_primitive(),
                                           options, {.takes_unaligned_arrays = true}, flattening));
}

PreparedMatrix PreparedMatrix::with_values(const Tensor& tensor, const Poll& poll) const {
  const State& old = state();
  const Problem& problem = old.problem();
  auto next = std::make_shared<State>();
  api::on_own_thread(poll, problem.threads, [&] {
    if (tensor.shape() == old.matrix->sizes) next->matrix = api::matrix_of(tensor, old.flattening);
    if (!next->matrix || !have_one_pattern(*next->matrix, *old.matrix))
      throw InputError("the new values must be on the same pattern of entries; prepare any other");
    require_values_to_fit(problem.dtype, *next->matrix);
    KernelParts planned = plan_kernel(old.kernel->variant, old.kernel->primitive(), {*next->matrix},
                                      problem, Team(problem.threads, Binding::none));
    next->kernel = prepare_kernel(std::move(planned), *old.compiler);
    next->detail = next->kernel->detail();
    // Values that are stored in another way have other code, which has not been checked yet.
    if (next->detail != old.detail) api::verify(next->kernel);
    next->product.emplace(next->kernel);
  });
  next->flattening = old.flattening;
  next->compiler = old.compiler;
  next->format = old.format;
  next->variant = old.variant;
  return PreparedMatrix(std::move(next));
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
