#include "bench/measure/self_timed.hpp"

#include <optional>
#include <vector>

#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "base/timing/statistics.hpp"
#include "base/unsupported.hpp"
#include "bench/check/dense_operand.hpp"
#include "bench/check/rival_check.hpp"
#include "bench/measure/bench.hpp"
#include "kernels/kernel.hpp"
#include "kernels/own_timing.hpp"
#include "results/detail.hpp"
#include "results/labels.hpp"
#include "spbench/error.hpp"

namespace spbench {

void record_own_timing(const Preparation& preparation, Harness& harness, Record& record) {
  const Bench& bench = preparation.bench;
  Kernel& rival = *harness.kernel();
  if (!rival.input.tensor)
    throw KernelError("only an operation on a whole tensor can keep its own time");
  if (bench.options.sampling.cold || bench.partition != nullptr)
    throw Unsupported("it times itself, so it cannot run with --cold or --mpi");

  const OwnTiming report = [&] {
    const Team team = preparation.threads().pin();
    harness.write_operands(bench.operands, team);
    return rival.time_itself(harness.call(0));
  }();
  record.timed_by = timed_by_itself;
  add_detail(record, report.detail);

  std::vector<const Bytes*> factors;
  for (DenseOperand& factor : harness.operands()) factors.push_back(&factor.plain());
  const RivalVerdict verdict = check_rival(report, rival, factors, bench.compiler);
  if (verdict.fault) {
    record.status = Status::wrong;
    record.reason = verdict.fault;
    return;
  }
  const bool is_decomposition = preparation.which.op->is_algorithm();
  using enum RivalVerdict::Proof;
  record.checked =
      verdict.proof == every_product || (verdict.proof == last_fit && is_decomposition);
  if (is_decomposition) {
    record.fit = verdict.fit;
    record.log_likelihood = verdict.log_likelihood;
    record.history = report.fits;
    if (!report.fits.empty())
      record.figures = spell_labels({{"iterations", std::to_string(report.fits.size())}});
  }

  // What spbench has spent on handing the tensor over says nothing of the rival.
  record.pack_ms = report.pack_ms;
  record.assemble_ms = report.pack_ms ? std::optional(0.0) : std::nullopt;
  record.format_bytes = report.format_bytes;
  record.index_bits.reset();
  record.calls_per_sample = 1;
  record.samples_ms = report.samples_ms;
  summarize_samples(record);
  const double flops = rival.primitive().flops(rival.input, rival.problem()) *
                       static_cast<double>(harness.outputs().size());
  record.gflops = flops * preparation.which.setting<int>("inner-iterations").value_or(1) /
                  (record.compute_ms.value_or(0) * 1e6);
}

}  // namespace spbench
