#include "ops/mul/mul.hpp"

#include <bit>
#include <map>

#include "ops/kernel_operation.hpp"
#include "ops/mul/broadcast.hpp"
#include "ops/mul/packing.hpp"

namespace spbench {
namespace {

Option broadcast() {
  return choice_option(
      broadcast_option, SPBENCH_OPTION_FIELD(broadcast),
      "For mul: the shape of the dense operand. 'none' is a full matrix, 'row' is one row\n"
      "used for every row, and 'col' is one column used for every column");
}

template <class T>
void expect_scaled_entries(const ReferenceInput& input, Range entries, ExpectedElements& target) {
  const Matrix& matrix = input.matrix;
  const Broadcast shape = broadcast_of(input.problem);
  const Index column_step = shape == Broadcast::column ? 0 : 1;
  const Index row_step = shape == Broadcast::none ? matrix.columns.count : 1 - column_step;
  Buffer<Index> rows;
  Buffer<Index> columns;
  Buffer<T> values(entries.size());
  matrix.read_row_ids(entries, rows);
  matrix.column_ids.read(entries, columns);
  matrix.read_elements(entries, input.problem.dtype, values.data());
  const T* operand = input.operands.front()->as<T>();
  for (Index i = 0; i < entries.size(); ++i) {
    Terms terms(input.strictness);
    terms.add(values[i]);
    ExactSum<T> product;
    product.add(values[i], operand + rows[i] * row_step + columns[i] * column_step);
    product.write(terms, target, i);
  }
}

class ElementwiseProduct : public KernelOperation {
 public:
  ElementwiseProduct()
      : KernelOperation({.id = Op::mul, .name = "mul", .options = {broadcast()}}) {}

  std::optional<Variant> own_entry(const Variant& variant) const override {
    constexpr RowStorage offsets = RowStorage::offset_a_row;
    static const std::map<std::string_view, Planner> planners{
        {"rows", mul_planner(offsets, cut_rows_evenly)},
        {"balanced", mul_planner(offsets, cut_between_rows)},
        {"merge", mul_planner(offsets, cut_merge_path)},
        {"reference", mul_reference_planner()},
        {"segmented", mul_planner(RowStorage::id_an_entry, cut_entries_evenly)}};
    if (variant.device != Device::cpu || !planners.contains(variant.name)) return std::nullopt;
    Variant entry = with_planner(variant, planners.at(variant.name));
    entry.reads_any_operand = true;
    return entry;
  }

  void normalize(Problem& problem) const override {
    if (broadcast_of(problem) != Broadcast::none) problem.layout = Layout::row;
  }

  std::vector<OperandSlot> operand_slots(const Matrix& matrix,
                                         const Problem& problem) const override {
    const Broadcast shape = broadcast_of(problem);
    OperandSlot slot(shape == Broadcast::row ? nullptr : &matrix.rows,
                     shape == Broadcast::column ? nullptr : &matrix.columns);
    slot.by_columns = full_operand_is_by_columns(problem);
    slot.is_conjugated = problem.operand_is_conjugated();
    if (shape == Broadcast::none) slot.shape_advice = "; a vector needs --broadcast row or col";
    return {slot};
  }

  ResultShape result_shape() const override { return ResultShape::entries; }

  void expect(const ReferenceInput& input, Range entries, ExpectedElements& target) const override {
    with_element(input.problem.dtype,
                 [&]<class T>(T) { expect_scaled_entries<T>(input, entries, target); });
  }

  double flops(const Matrix& matrix, const Problem& problem) const override {
    return (is_complex(problem.dtype) ? 6 : 1) * static_cast<double>(matrix.nnz());
  }

  /// No element of a full operand is read twice, so each cache line that has one must be moved.
  Index operand_bytes_read(const Matrix& matrix, const Problem& problem) const override {
    const Index width = problem.element_bytes();
    if (broadcast_of(problem) != Broadcast::none) return matrix.nnz() * width;
    const DenseForm form{matrix.rows.count, matrix.columns.count,
                         full_operand_is_by_columns(problem)};
    Buffer<Index> lines(divide_up(form.rows * form.k * width, 64 * cache_line_bytes), 0);
    Buffer<Index> rows;
    Buffer<Index> columns;
    for_each_batch({0, matrix.nnz()}, [&](Range batch) {
      matrix.read_row_ids(batch, rows);
      matrix.column_ids.read(batch, columns);
      for (Index i = 0; i < batch.size(); ++i)
        mark_bit(lines.data(), form.position(rows[i], columns[i]) * width / cache_line_bytes);
    });
    Index count = 0;
    for (const Index word : lines) count += static_cast<Index>(std::popcount(word));
    return count * cache_line_bytes;
  }

  void explain_shortage(const Matrix& matrix, const Problem& problem,
                        const OutOfMemory& error) const override {
    if (broadcast_of(problem) != Broadcast::none) return;
    throw Unsupported(fmt::format(
        "with a full operand of {} x {}, {}; --broadcast row or col needs only a vector",
        with_commas(matrix.rows.count), with_commas(matrix.columns.count), error.what()));
  }
};

}  // namespace

const Operation& mul_operation() {
  static const ElementwiseProduct operation;
  return operation;
}

}  // namespace spbench
