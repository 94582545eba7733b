#include "measure/protocol.hpp"

#include <cmath>
#include <utility>

#include "backends/plugin/plugin.hpp"
#include "base/interruption.hpp"
#include "results/detail.hpp"
#include "results/statistics.hpp"
#include "system/event_counters.hpp"

namespace spbench {
namespace {

/// Runs `body`, and adds its time to a phase that may have none yet.
template <class Body>
void time_into(std::optional<double>& phase, Body body) {
  const Stopwatch time;
  body();
  phase = phase.value_or(0) + time.elapsed_ms();
}

void record_times(Samples samples, const Cost& cost, Record& record) {
  record.calls_per_sample = samples.calls_per_sample;
  record.samples_ms = std::move(samples.ms);
  summarize_samples(record);
  const double nanoseconds = record.compute_ms.value_or(0) * 1e6;
  record.gflops = cost.flops / nanoseconds;
  record.gbps = static_cast<double>(cost.bytes) / nanoseconds;
  record.limit_ms = cost.limit_ms;
  record.gather_limit_ms = cost.gather_limit_ms;
}

}  // namespace

Protocol::Protocol(Bench& bench, const Matrix& matrix, Case which, Record& record)
    : bench_(bench),
      case_(std::move(which)),
      record_(record),
      deadline_(bench.options.timeout_seconds),
      backend_(backend_for(case_.kernel.device)),
      entry_(case_.op->entry_for(*case_.kernel.variant).value()),
      threads_(backend_.host_threads(case_.problem, bench.options.binding)),
      context_{matrix,   entry_,           case_.problem, bench.options,
               threads_, bench.references, work_of(case_)},
      distribution_(make_distribution(bench.partition, case_, bench.ranks())),
      workload_(case_.op->make_workload(context_)) {}

void Protocol::prepare() {
  // The ranks plan these together, and on some of them the last format may release the entries.
  if (!case_.op->keeps_modes) workload_->sparse_probes();
  build();
  for (SparseKernel& kernel : workload_->kernels()) pack(kernel);
  for (SparseKernel& kernel : workload_->kernels()) compile(kernel);
  assemble();
  for (SparseKernel& kernel : workload_->kernels()) analyse(kernel);
  unpin_if_it_varies_the_team();
}

void Protocol::run(Probing probing) {
  if (probing == Probing::passed_before || passes_probes()) measure();
  distribution_->complete(record_);
  if (record_.status == Status::ok) workload_->complete(record_);
}

double Protocol::time_briefly() {
  const Team team = threads_.pin();
  workload_->write_operands(bench_.operands, team);
  const auto time_calls = [&](Index calls) {
    stop_if_asked();
    return workload_->time_calls(calls);
  };
  return summarize(take_samples(time_calls, {.min_seconds = 0.02, .samples = {}}).ms).median;
}

bool Protocol::verify(Wanted wanted) {
  const auto start_from = [&](const OperandSource& source) {
    const Team team = threads_.pin();
    workload_->write_operands(source, team);
    workload_->poison(team);
  };
  if (wanted == Wanted::kernel) {
    start_from(workload_->probe());
    if (!passes_probes()) return false;
  }
  start_from(bench_.operands);
  distribution_->time_calls(*workload_, 1, threads_.pin());
  return passes(bench_.operands, {.skips_steps = wanted == Wanted::result});
}

void Protocol::release_kernels() {
  for (SparseKernel& kernel : workload_->kernels()) kernel.executor.reset();
}

void Protocol::build() {
  // The last format has looked already, and the values may be gone since.
  if (!bench_.last_format) require_values_to_fit(case_.problem.dtype, context_.matrix);
  const Stopwatch time;
  const std::string detail = workload_->build();
  if (detail.empty()) return;
  record_.pack_ms = time.elapsed_ms();
  add_detail(record_, detail);
}

void Protocol::pack(SparseKernel& kernel) {
  if (bench_.last_format) return take_last_format(kernel);
  const Team team = threads_.pin();
  std::optional<double> ms = record_.pack_ms;
  time_into(ms, [&] { kernel.packed = entry_.plan(*kernel.matrix, case_.problem, team); });
  PackedMatrix& packed = *kernel.packed;
  kernel.executor = backend_.make_executor(entry_, packed, bench_.options);
  workload_->require_memory(packed, packed.bytes() + backend_.host_bytes(entry_, packed));
  time_into(ms, [&] {
    packed.pack(team);
    kernel.executor->upload_matrix();
  });
  record_.pack_ms = ms;
  describe(kernel);
}

void Protocol::take_last_format(SparseKernel& kernel) {
  LastFormat& last = *bench_.last_format;
  kernel.packed = last.packed_for(case_, bench_.operands, workload_->sparse_probes(),
                                  threads_.binding, bench_.references);
  kernel.executor = backend_.make_executor(entry_, *kernel.packed, bench_.options);
  record_.pack_ms = last.pack_ms();
  describe(kernel);
  if (last.packing_threads() != case_.problem.threads)
    add_detail(record_, fmt::format("packed=t{}", last.packing_threads()));
}

void Protocol::describe(const SparseKernel& kernel) {
  const PackedMatrix& packed = *kernel.packed;
  record_.index_bits = static_cast<int>(packed.index_bits());
  record_.format_bytes = record_.format_bytes.value_or(0) + static_cast<Index>(packed.bytes());
  add_detail(record_, packed.detail(), kernel.detail_prefix);
  if (entry_.copies_operand(case_.problem)) add_detail(record_, "operand=copied");
}

void Protocol::compile(SparseKernel& kernel) {
  deadline_.enforce();
  const Compiler compiler = bench_.compiler.until(deadline_);
  const Stopwatch time;
  const auto [was_cached, has_own_threads] = kernel.executor->compile(compiler);
  record_.compile_ms = record_.compile_ms.value_or(0) + (was_cached ? time.elapsed_ms() : 0);
  if (record_.compile_cached != false) record_.compile_cached = was_cached;
  if (!has_own_threads) return;
  unpin();
  bench_.observer.on_warning(
      record_.name +
      ": it uses another OpenMP runtime than spbench, so its threads are not pinned; to avoid "
      "that, compile it with the compiler that built spbench");
}

// It leaves the probe's operands in place, so that every later step has some to work on.
void Protocol::assemble() {
  workload_->allocate_operands();
  const Team team = threads_.pin();
  time_into(record_.assemble_ms, [&] { workload_->assemble(team); });
  distribution_->write_operands(*workload_, workload_->probe(), team);
}

// It comes after the dense matrices are made, so that a library knows how much memory is left.
void Protocol::analyse(SparseKernel& kernel) {
  const Team team = threads_.pin();
  const Executor::Analysis analysis = kernel.executor->analyse();
  record_.pack_ms = record_.pack_ms.value_or(0) + analysis.ms;
  add_detail(record_, analysis.detail, kernel.detail_prefix);
  if (is_library(entry_)) kernel.executor->poison(team);
  if (analysis.index_bits) record_.index_bits = analysis.index_bits;
  if (analysis.format_bytes) {
    record_.format_bytes = record_.format_bytes.value_or(0) -
                           static_cast<Index>(kernel.packed->bytes()) + *analysis.format_bytes;
  }
}

// After a region of fewer threads, OpenMP may start new ones, which inherit the first one's core.
// No pins at all are fairer than that.
void Protocol::unpin_if_it_varies_the_team() {
  if (!entry_.plugin || threads_.count <= 2) return;
  const Team team = threads_.pin();
  workload_->time_calls(1);
  workload_->poison(team);
  if (!team.keeps_pins()) unpin();
}

void Protocol::unpin() {
  threads_.binding = Binding::none;
  add_detail(record_, "pinned=no");
}

// The rounding bound is blind on long f32 rows, where even 0 can pass. Integers are not, and nor
// are sparse operands.
bool Protocol::passes_probes() {
  const auto passes_one = [&](const OperandSource& source, Trial trial) {
    deadline_.enforce();
    distribution_->time_calls(*workload_, 1, threads_.pin());
    return passes(source, trial);
  };
  if (!passes_one(workload_->probe(), {Strictness::exact_integers})) return false;
  const SparseProbes probes = workload_->sparse_probes();
  for (std::size_t i = 0; i < probes.size(); ++i) {
    distribution_->write_operands(*workload_, *probes[i], threads_.pin());
    if (!passes_one(*probes[i], {Strictness::sparse, i})) return false;
  }
  return true;
}

void Protocol::diagnose(const Diagnosis& diagnosis) {
  if (entry_.device != Device::cpu || bench_.partition != nullptr) return;
  if (workload_->calls_only_its_kernel()) diagnosis.time_threads(record_);
  if (bench_.options.counters) diagnosis.count_events(record_);
}

void Protocol::measure() {
  const SamplingOptions& sampling = bench_.options.sampling;
  const Ranks& ranks = bench_.ranks();
  Executor& executor = *workload_->kernels().front().executor;
  const Evict evict = sampling.cold ? executor.make_evictor() : Evict();
  // The ranks must see the same times, to take as many samples.
  const Evict evict_all = [&] { return ranks.max(evict()); };
  Cost cost;
  Samples samples;
  {
    const Team team = threads_.pin();
    time_into(record_.operand_ms,
              [&] { distribution_->write_operands(*workload_, bench_.operands, team); });
    LimitTimer limits(executor,
                      {static_cast<Index>(entry_.device), static_cast<Index>(threads_.count)},
                      bench_.compiler.until(deadline_), evict, bench_.passes);
    // The last format may have released the entries, and with them their columns.
    const bool gathers =
        entry_.device == Device::cpu && !bench_.last_format && bench_.partition == nullptr;
    const auto gathering = gathers ? workload_->gathering_traffic(team) : std::nullopt;
    // The machine's speed drifts, so the limits are timed among the kernel's own samples.
    const auto time_limits = [&] {
      cost = workload_->measure_cost(
          [&](const Traffic& traffic) { return limits.take_turn(traffic).value_or(0); });
      if (gathering) cost.gather_limit_ms = limits.take_turn(*gathering);
      workload_->poison(team);
    };
    const auto time_calls = [&](Index calls) {
      deadline_.enforce();
      return distribution_->time_calls(*workload_, calls, team);
    };
    diagnose({team, time_calls, evict, sampling});
    time_limits();
    samples = take_samples(time_calls, sampling, evict ? evict_all : Evict(), time_limits);
    cost = {ranks.sum(cost.flops), ranks.sum(cost.bytes), ranks.max(cost.limit_ms),
            cost.gather_limit_ms};
    if (const auto fault = team.placement_fault())
      bench_.observer.on_warning(fmt::format("{}: {}", record_.name, *fault));
  }
  if (passes(bench_.operands, {})) record_times(std::move(samples), cost, record_);
}

bool Protocol::passes(const OperandSource& source, Trial trial) {
  // A plugin could have made its result right by changing the operands, and the check must not
  // depend on the exchange between ranks.
  if (is_users(entry_) || bench_.partition != nullptr) {
    const Team team = threads_.pin();
    for (DenseOperand& operand : workload_->operands()) operand.write(source, team);
  }
  const CheckResult verdict = distribution_->combine(workload_->check(trial));
  const bool is_probe = trial.strictness != Strictness::rounding;
  record_.error = verdict.error;
  if (!is_probe && std::isfinite(verdict.checksum)) record_.checksum = verdict.checksum;
  if (!verdict.fault) {
    deadline_.enforce();
    return true;
  }
  record_.status = Status::wrong;
  record_.reason = (is_probe ? "with an operand of small integers, " : "") + *verdict.fault;
  return false;
}

void Protocol::record_steps(std::span<Record> steps) const {
  const Index calls = record_.calls_per_sample.value_or(1);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const StepOutcome& outcome = workload_->steps()[i];
    Samples samples{{}, calls};
    for (const double ms : std::span(outcome.batches_ms).last(record_.samples_ms.size()))
      samples.ms.push_back(ms / static_cast<double>(calls));
    record_times(std::move(samples), outcome.cost, steps[i]);
    if (outcome.cost.flops == 0) steps[i].gflops.reset();
    steps[i].error = outcome.error;
    steps[i].checksum.reset();
    for (const CountedEvent& event : hardware_events()) (steps[i].*event.field).reset();
  }
}

}  // namespace spbench
