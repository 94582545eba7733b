// The cases that are one call of one kernel: SpMV, SpMM and the element-wise product.
#include <fmt/format.h>

#include "bench/case_operand.hpp"
#include "bench/check.hpp"
#include "bench/trial.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"

namespace spbench {
namespace {

class SingleKernelTrial : public Trial {
 public:
  SingleKernelTrial(const Bench& on_bench, const Matrix& source, const Case& which, Record& into)
      : Trial(on_bench, source, which, into), kernel{which} {}

  void run(bool is_repeat) override {
    pack(kernel, matrix, [&](const PackedMatrix& plan, double bytes) {
      require_room(bytes, CaseOperand::bytes_needed(matrix, problem, plan));
    });
    compile(kernel);
    operand.emplace(matrix, problem, *kernel.packed);
    assemble(kernel, operand->stored(), output);
    prepare(kernel);
    unpin_if_it_varies_the_team([&](const Team& team) {
      operand->write(*make_probe_operand(), team);
      kernel.executor->time_calls(1);
      kernel.executor->poison(team);
    });
    if (is_repeat || passes_probe()) measure();
  }

  void release_kernels() override { kernel.routine.reset(); }

 protected:
  virtual void require_room(double other_bytes, double operand_bytes) const {
    memory::require(other_bytes + operand_bytes, "the case");
  }
  virtual CheckResult check(Strictness strictness) const = 0;
  /// How much of the operand a call must read at least, if it has that much.
  virtual Index operand_bytes_read() const = 0;
  virtual double operations() const = 0;

  std::optional<CaseOperand> operand;
  Bytes output;
  LoadedKernel kernel;

 private:
  /// The rounding bound is blind on long f32 rows, where even 0 can pass. Integers are not.
  bool passes_probe() {
    const auto probe = make_probe_operand();
    {
      const Team team = pin_team();
      operand->write(*probe, team);
      kernel.executor->time_calls(1);
    }
    return passes(*probe, Strictness::exact_integers);
  }

  void measure() {
    const SamplingOptions& sampling = bench.options.sampling;
    const Evict evict = evictor();
    Traffic traffic = matrix_traffic(*kernel.packed);
    const auto stored = operand->stored().span();
    traffic.read.push_back(stored.first(std::min<Index>(stored.size(), operand_bytes_read())));
    traffic.written.push_back(output.span());
    Samples samples;
    double limit_ms = 0;
    {
      const Team team = pin_team();
      const Stopwatch operand_time;
      operand->write(bench.operand, team);
      record.operand_ms = operand_time.elapsed_ms();
      limit_ms = measure_streaming_limit(traffic, problem.threads, sampling, evict);
      kernel.executor->poison(team);
      samples = take_samples([&](Index calls) { return kernel.executor->time_calls(calls); },
                             sampling, evict);
      warn_of_placement(team);
    }
    if (!passes(bench.operand, Strictness::rounding)) return;
    record.limit_ms = limit_ms;
    record_times(std::move(samples), operations(), traffic.bytes(), record);
  }

  bool passes(const Operand& source, Strictness strictness) {
    // A plugin could have made its result right by changing the operand.
    if (is_users(variant)) operand->write(source, pin_team());
    return accept(check(strictness), strictness);
  }
};

class MatrixProductTrial : public SingleKernelTrial {
 public:
  using SingleKernelTrial::SingleKernelTrial;

  EntryView result() const override { return product_entries(view()); }

 private:
  ResultView view() const { return {output, result_form(*kernel.packed)}; }

  CheckResult check(Strictness strictness) const override {
    return check_result(matrix, problem.dtype, operand->plain(), view(), strictness);
  }
  Index operand_bytes_read() const override { return matrix.nnz() * problem.row_bytes(); }
  double operations() const override { return product_operations(matrix, problem); }
};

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

  CheckResult check(Strictness strictness) const override {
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

std::unique_ptr<Trial> make_product_trial(const Bench& bench, const Matrix& matrix,
                                          const Case& which, Record& record) {
  require_values_to_fit(which.problem.dtype, matrix);
  if (which.problem.op == Op::mul)
    return std::make_unique<ElementwiseTrial>(bench, matrix, which, record);
  return std::make_unique<MatrixProductTrial>(bench, matrix, which, record);
}

}  // namespace spbench
