#include "kernels/primitives/mul/mul.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "base/text.hpp"
#include "base/unsupported.hpp"
#include "kernels/primitives/mul/broadcast.hpp"
#include "kernels/primitives/mul/packing.hpp"

namespace spbench {
namespace {

template <class T>
void expect_scaled_entries(const ReferenceInput& input, Range entries, ExpectedElements& target) {
  const Matrix& matrix = input.sparse.matrix;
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

class ElementwiseProduct : public Primitive {
 public:
  ElementwiseProduct() : Primitive({.name = "mul"}) {}

  std::vector<Registration> kernels() const override {
    constexpr RowStorage offsets = RowStorage::offset_a_row;
    const auto on = [this](const char* format, const char* variant, const Planner& plan) {
      const KernelEntry entry{.primitive = this, .plan = plan, .reads_any_operand = true};
      return Registration{format, {.name = variant, .kernels = {entry}}};
    };
    return {on("csr", "rows", mul_planner(offsets, cut_rows_evenly)),
            on("csr", "balanced", mul_planner(offsets, cut_between_rows)),
            on("csr", "merge", mul_planner(offsets, cut_merge_path)),
            on("csr", "reference", mul_reference_planner()),
            on("coo", "segmented", mul_planner(RowStorage::id_an_entry, cut_entries_evenly))};
  }

  void normalize(Problem& problem) const override {
    if (broadcast_of(problem) != Broadcast::none) problem.layout = Layout::row;
  }

  std::vector<OperandSlot> operand_slots(const SparseInput& input,
                                         const Problem& problem) const override {
    const Broadcast shape = broadcast_of(problem);
    OperandSlot slot(shape == Broadcast::row ? nullptr : &input.matrix.rows,
                     shape == Broadcast::column ? nullptr : &input.matrix.columns);
    slot.by_columns = full_operand_is_by_columns(problem);
    slot.is_conjugated = problem.operand_is_conjugated();
    if (shape == Broadcast::none) slot.shape_advice = "; a vector needs --broadcast row or col";
    return {slot};
  }

  Reference reference(const ReferenceInput& input) const override {
    return {input.problem.dtype, input.sparse.matrix.nnz(), 1,
            [input](Range entries, ExpectedElements& target) {
              with_element(input.problem.dtype,
                           [&]<class T>(T) { expect_scaled_entries<T>(input, entries, target); });
            }};
  }

  double flops(const SparseInput& input, const Problem& problem) const override {
    return (is_complex(problem.dtype) ? 6 : 1) * static_cast<double>(input.matrix.nnz());
  }

  /// No element of a full operand is read twice, so each cache line that has one must be moved.
  Index operand_bytes_read(const SparseInput& input, const Problem& problem,
                           std::size_t /*operand*/, std::size_t /*mode*/) const override {
    const Matrix& matrix = input.matrix;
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

const Primitive& mul_primitive() {
  static const ElementwiseProduct primitive;
  return primitive;
}

}  // namespace spbench
