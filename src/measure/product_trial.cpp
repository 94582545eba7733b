#include "measure/product_trial.hpp"

#include <fmt/format.h>

#include "base/stopwatch.hpp"

namespace spbench {

void SingleKernelTrial::run(bool is_repeat) {
  pack_matrix();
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

void SingleKernelTrial::pack_matrix() {
  require_values_to_fit(problem.dtype, matrix);
  pack(kernel, matrix, [&](const PackedMatrix& plan, double bytes) {
    require_room(bytes, CaseOperand::bytes_needed(matrix, problem, plan));
  });
}

void SingleKernelTrial::require_room(double other_bytes, double operand_bytes) const {
  memory::require(other_bytes + operand_bytes, "the case");
}

// The rounding bound is blind on long f32 rows, where even 0 can pass. Integers are not.
bool SingleKernelTrial::passes_probe() {
  const auto probe = make_probe_operand();
  {
    const Team team = pin_team();
    set_operand(*probe, team);
    time_calls(1, team);
  }
  return passes(*probe, Strictness::exact_integers);
}

void SingleKernelTrial::measure() {
  const SamplingOptions& sampling = bench.options.sampling;
  const Ranks& ranks = bench.ranks();
  const Evict evict = evictor();
  // The ranks must see the same times, to take as many samples.
  const Evict evict_all = [&] { return ranks.max(evict()); };
  Traffic traffic = matrix_traffic(*kernel.packed);
  const auto stored = operand->stored().span();
  traffic.read.push_back(stored.first(std::min<Index>(stored.size(), operand_bytes_read())));
  traffic.written.push_back(output.span());
  Samples samples;
  double limit_ms = 0;
  {
    const Team team = pin_team();
    const Stopwatch operand_time;
    set_operand(bench.operand, team);
    record.operand_ms = operand_time.elapsed_ms();
    limit_ms = ranks.max(measure_streaming_limit(traffic, problem.threads, sampling, evict));
    kernel.executor->poison(team);
    samples = take_samples([&](Index calls) { return time_calls(calls, team); }, sampling,
                           evict ? evict_all : Evict());
    warn_of_placement(team);
  }
  if (!passes(bench.operand, Strictness::rounding)) return;
  record.limit_ms = limit_ms;
  record_times(std::move(samples), ranks.sum(operations()), ranks.sum(traffic.bytes()), record);
}

bool SingleKernelTrial::passes(const Operand& source, Strictness strictness) {
  if (!trusts_operand()) operand->write(source, pin_team());
  return accept(check(strictness), strictness);
}

void MatrixProductTrial::pack_matrix() {
  if (!bench.last_format) return SingleKernelTrial::pack_matrix();
  LastFormat& last = *bench.last_format;
  kernel.packed = last.packed_for(kernel.which, bench.operand, bench.options.binding);
  record.pack_ms = last.pack_ms();
  describe(kernel);
  if (last.packing_threads() != problem.threads)
    add_detail(fmt::format("packed=t{}", last.packing_threads()));
}

CheckResult MatrixProductTrial::check(Strictness strictness) {
  if (bench.last_format) return bench.last_format->reference(strictness).check(view());
  return check_result(matrix, problem.dtype, operand->plain(), view(), strictness);
}

std::unique_ptr<Trial> make_product_trial(const Bench& bench, const Matrix& matrix,
                                          const Case& which, Record& record) {
  return std::make_unique<MatrixProductTrial>(bench, matrix, which, record);
}

}  // namespace spbench
