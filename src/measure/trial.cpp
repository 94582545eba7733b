#include "measure/trial.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "backends/cpu/load_routine.hpp"
#include "base/stopwatch.hpp"
#include "results/statistics.hpp"

namespace spbench {

Trial::Trial(const Bench& on_bench, const Matrix& source, const Case& which, Record& into)
    : bench(on_bench),
      matrix(source),
      variant(*which.kernel.variant),
      problem(which.problem),
      record(into),
      binding_(on_bench.options.binding) {}

void Trial::pack(LoadedKernel& kernel, const Matrix& source,
                 const std::function<void(const PackedMatrix&, double bytes)>& require_room) {
  const Problem& own = kernel.which.problem;
  const Team team = pin_team();
  const Stopwatch time;
  kernel.packed = variant.planner_for(own.op)(source, own, team);
  PackedMatrix& packed = *kernel.packed;
  require_room(packed, packed.bytes() + CpuExecutor::bytes_needed(kernel.which, packed));
  packed.pack(team);
  add_time(record.pack_ms, time.elapsed_ms());
  describe(kernel);
}

void Trial::describe(const PackedMatrix& packed, const std::string& detail_prefix) {
  record.index_bits = static_cast<int>(packed.index_bits());
  record.format_bytes = record.format_bytes.value_or(0) + static_cast<Index>(packed.bytes());
  add_detail(packed.detail(), detail_prefix);
}

void Trial::describe(const LoadedKernel& kernel) {
  describe(*kernel.packed, kernel.detail_prefix);
  if (variant.copies_operand(kernel.which.problem)) add_detail("operand=copied");
}

void Trial::compile(LoadedKernel& kernel) {
  const Stopwatch time;
  kernel.routine = load_routine(variant, *kernel.packed, bench.compiler);
  const std::optional<bool> cached = kernel.routine->compile_cached;
  if (record.compile_cached != false) record.compile_cached = cached;
  add_time(record.compile_ms, cached ? time.elapsed_ms() : 0);
  if (!kernel.routine->has_own_threads) return;
  unpin();
  bench.observer.on_warning(record.name +
                            ": it has another OpenMP runtime than spbench, so its threads are "
                            "not pinned; the compiler that built spbench avoids that");
}

void Trial::assemble(LoadedKernel& kernel, Bytes& operand, Bytes& result) {
  const Team team = pin_team();
  const Stopwatch time;
  kernel.executor = std::make_unique<CpuExecutor>(kernel.which, *kernel.packed, *kernel.routine,
                                                  operand, result, team);
  add_time(record.assemble_ms, time.elapsed_ms());
}

void Trial::prepare(LoadedKernel& kernel) {
  const Team team = pin_team();
  const Stopwatch time;
  kernel.routine->prepare();
  add_time(record.pack_ms, time.elapsed_ms());
  add_detail(kernel.routine->detail, kernel.detail_prefix);
  if (const auto bytes = kernel.routine->format_bytes) {
    record.format_bytes =
        record.format_bytes.value_or(0) - static_cast<Index>(kernel.packed->bytes()) + *bytes;
  }
}

// After a region of fewer threads, OpenMP may start new ones, which inherit the first one's core.
// No pins at all are fairer than that.
void Trial::unpin_if_it_varies_the_team(const std::function<void(const Team&)>& call) {
  if (!variant.plugin || problem.threads <= 2) return;
  const Team team = pin_team();
  call(team);
  if (!team.keeps_pins()) unpin();
}

void Trial::unpin() {
  binding_ = Binding::none;
  add_detail("pinned=no");
}

Evict Trial::evictor() const {
  if (!bench.options.sampling.cold) return {};
  return [evictor = CacheEvictor(problem)] { return evictor.evict(); };
}

void Trial::warn_of_placement(const Team& team) const {
  if (const auto fault = team.placement_fault())
    bench.observer.on_warning(fmt::format("{}: {}", record.name, *fault));
}

void Trial::add_detail(const std::string& words, const std::string& prefix) {
  const std::string earlier = fmt::format(" {} ", record.detail.value_or(""));
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    if (earlier.find(' ' + word + ' ') != std::string::npos) continue;
    record.detail = record.detail ? *record.detail + ' ' + prefix + word : prefix + word;
  }
}

void Trial::reject(std::string reason) {
  record.status = Status::wrong;
  record.reason = std::move(reason);
}

bool Trial::accept(const CheckResult& verdict, Strictness strictness) {
  const bool is_probe = strictness == Strictness::exact_integers;
  record.error = verdict.error;
  if (!is_probe && std::isfinite(verdict.checksum)) record.checksum = verdict.checksum;
  if (verdict.fault)
    reject((is_probe ? "with an operand of small integers, " : "") + *verdict.fault);
  return !verdict.fault;
}

EntryView Trial::product_entries(const ResultView& view) const {
  const EntryView all =
      dense_entries(matrix.rows, has_width(problem.op) ? std::optional(problem.k) : std::nullopt,
                    [view, dtype = problem.dtype](Range range, Numbers& numbers) {
                      view.read(dtype, range, numbers);
                    });
  // A symmetric ordering brings back rows that were compacted away.
  return matrix.rows.count > bench.matrix.rows.count ? without_empty_rows(all, matrix) : all;
}

double product_operations(const Matrix& matrix, const Problem& problem) {
  return (is_complex(problem.dtype) ? 8 : 2) * static_cast<double>(matrix.nnz()) *
         static_cast<double>(problem.k);
}

void add_time(std::optional<double>& phase, double ms) { phase = phase.value_or(0) + ms; }

void record_times(Samples samples, double operations, Index bytes, Record& record) {
  record.calls_per_sample = samples.calls_per_sample;
  record.samples_ms = std::move(samples.ms);
  summarize_samples(record);
  const double nanoseconds = record.compute_ms.value_or(0) * 1e6;
  record.gflops = operations / nanoseconds;
  record.gbps = static_cast<double>(bytes) / nanoseconds;
}

Traffic matrix_traffic(const PackedMatrix& packed) {
  Traffic traffic;
  for (const FormatArray& array : packed.arrays()) {
    if (array.is_read) traffic.read.push_back(array.contents());
  }
  return traffic;
}

}  // namespace spbench
