#include <fmt/format.h>

#include "base/text.hpp"
#include "measure/product_trial.hpp"

namespace spbench {
namespace {

class ElementwiseTrial : public SingleKernelTrial {
 public:
  using SingleKernelTrial::SingleKernelTrial;

  EntryView result() const override {
    return sparse_entries(matrix, [this](Range range, Numbers& numbers) {
      load_elements(problem.dtype, output.as<std::byte>() + range.begin * problem.element_bytes(),
                    range.size(), numbers);
    });
  }

 private:
  void require_room(double other_bytes, double operand_bytes) const override {
    memory::require(other_bytes, "the case");
    try {
      SingleKernelTrial::require_room(other_bytes, operand_bytes);
    } catch (const OutOfMemory& error) {
      if (problem.broadcast != Broadcast::none) throw;
      throw Unsupported(fmt::format(
          "with a full operand of {} x {}, {}; --broadcast row or col needs only a vector",
          with_commas(matrix.rows.count), with_commas(matrix.columns.count), error.what()));
    }
  }

  CheckResult check(Strictness strictness) override {
    return check_elementwise(matrix, problem, operand->plain(), output, strictness);
  }

  /// No element of a full operand is read twice, so each cache line that has one must be moved.
  Index operand_bytes_read() const override {
    const Index width = problem.element_bytes();
    if (problem.broadcast != Broadcast::none) return matrix.nnz() * width;
    const DenseForm form{matrix.rows.count, matrix.columns.count, problem.operand_by_columns()};
    Buffer<Index> lines(divide_up(operand->plain().size(), 64 * cache_line_bytes), 0);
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

  double operations() const override {
    return (is_complex(problem.dtype) ? 6 : 1) * static_cast<double>(matrix.nnz());
  }
};

}  // namespace

std::unique_ptr<Trial> make_mul_trial(const Bench& bench, const Matrix& matrix, const Case& which,
                                      Record& record) {
  return std::make_unique<ElementwiseTrial>(bench, matrix, which, record);
}

}  // namespace spbench
