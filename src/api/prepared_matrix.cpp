#include <algorithm>
#include <array>
#include <utility>

#include "api/array_checks.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"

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

/// Empty if the kernel numbers the rows as the caller does.
std::optional<RenumberedRows> renumbered(DenseForm form, Index callers_rows, Index row_bytes) {
  if (form.row_map.empty() && form.rows == callers_rows) return std::nullopt;
  Bytes elements(form.rows * row_bytes);
  std::fill_n(elements.as<std::byte>(), elements.size(), std::byte{});
  return RenumberedRows{std::move(form), std::move(elements)};
}

/// A row that the source lacks is 0.
void copy_rows(const Problem& problem, Index rows, const DenseForm& source_form, const void* source,
               const DenseForm& target_form, void* target) {
  with_element(problem.dtype, [&]<class T>(T zero) {
    for (Index row = 0; row < rows; ++row) {
      for (Index c = 0; c < problem.k; ++c) {
        const Index from = source_form.position(row, c);
        static_cast<T*>(target)[target_form.position(row, c)] =
            from == nowhere ? zero : static_cast<const T*>(source)[from];
      }
    }
  });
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
  RunOptions run;
  run.layout = options.layout;
  auto state =
      api::prepare_kernel(tensor, options.k == 1 ? Op::spmv : Op::spmm, options, run, flattening);

  const PackedMatrix& packed = *state->packed;
  const Problem& problem = packed.problem();
  state->operand = renumbered({static_cast<Index>(packed.workspace().operand_rows), problem.k,
                               problem.operand_by_columns(), packed.operand_row_map()},
                              state->matrix->columns.count, problem.row_bytes());
  state->result = renumbered(result_form(packed), state->matrix->rows.count, problem.row_bytes());
  return PreparedMatrix(std::move(state));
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
  std::array operands{x.data};
  if (own.operand) {
    copy_rows(problem, cols(), {cols(), problem.k, problem.operand_by_columns()}, x.data,
              own.operand->form, own.operand->elements.as());
    operands = {own.operand->elements.as()};
  }
  if (!own.result) return own.kernel->apply(operands, y.data);
  own.kernel->apply(operands, own.result->elements.as());
  copy_rows(problem, rows(), own.result->form, own.result->elements.as(),
            {rows(), problem.k, problem.result_by_columns()}, y.data);
}

}  // namespace spbench
