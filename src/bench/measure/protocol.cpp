#include "bench/measure/protocol.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/system/event_counters.hpp"
#include "base/timing/statistics.hpp"
#include "bench/limits/eviction.hpp"
#include "bench/measure/combining.hpp"
#include "bench/measure/diagnosis.hpp"
#include "bench/measure/self_timed.hpp"
#include "results/detail.hpp"
#include "results/labels.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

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

Protocol::Protocol(Bench& bench, const Matrix& matrix, Case which, Record& record, Probing probing)
    : preparation_(bench, matrix, std::move(which), record, probing),
      bench_(bench),
      record_(record) {}

void Protocol::run() {
  const Operation& op = *preparation_.which.op;
  op.primitive->refuse_unfit(op.name, preparation_.matrix, preparation_.problem());
  try {
    workload_ = op.make_workload(preparation_);
    sample();
    check();
  } catch (const FailedProbe& failure) {
    end_as_wrong(failure.verdict, "with an operand of small integers, ");
  } catch (const TimesItself& rival) {
    record_own_timing(preparation_, *rival.harness, record_);
  }
  if (record_.status == Status::ok && preparation_.which.kernel.variant->script) {
    const Team team = preparation_.threads().pin();
    for (const auto& kernel : preparation_.kernels())
      record_.peak_rss_bytes = record_.peak_rss_bytes.value_or(0) + kernel->peak_bytes_elsewhere();
  }
  if (bench_.partition != nullptr) combine_records(record_, *bench_.partition, bench_.processes());
  if (record_.status == Status::ok && workload_) record_figures();
}

void Protocol::unload_kernels() {
  for (const auto& kernel : preparation_.kernels()) kernel->unload();
}

void Protocol::sample() {
  const SamplingOptions& sampling = bench_.options.sampling;
  const Processes& processes = bench_.processes();
  const Kernel& kernel = *preparation_.kernels().front();
  const Evict evict = sampling.cold ? evictor_for(kernel) : Evict();
  // The processes must see the same times, to take as many samples.
  const Evict evict_all = [&] { return processes.max(evict()); };

  const Team team = preparation_.threads().pin();
  time_into(record_.operand_ms, [&] { workload_->write_operands(team); });
  LimitTimer limits(kernel, bench_.compiler.until(preparation_.deadline), evict, bench_.passes);
  // The machine's speed drifts, so the limits are timed among the kernel's own samples.
  const auto time_limits = [&] {
    cost_ = workload_->measure_cost(limits, team);
    workload_->poison(team);
  };
  const auto calls = [&](Index count) { return time_calls(count, team); };

  // A script's threads are in another process.
  if (kernel.variant.device == Device::cpu && bench_.partition == nullptr &&
      !kernel.variant.script) {
    const Diagnosis diagnosis(team, calls, evict, sampling);
    // An algorithm's dense work runs on threads that a ThreadClock cannot see.
    if (!preparation_.which.op->is_algorithm()) diagnosis.time_threads(record_);
    if (bench_.options.counters) diagnosis.count_events(record_);
  }
  time_limits();
  samples_ = take_samples(calls, sampling, evict ? evict_all : Evict(), time_limits);
  cost_.flops = processes.sum(cost_.flops);
  cost_.bytes = processes.sum(cost_.bytes);
  cost_.limit_ms = processes.max(cost_.limit_ms);
  if (const auto fault = team.placement_fault())
    bench_.observer.on_warning(fmt::format("{}: {}", record_.name, *fault));
}

double Protocol::time_calls(Index calls, const Team& team) {
  preparation_.deadline.enforce();
  bench_.processes().wait_for_all();
  CallTimes& batch = batches_.emplace_back(workload_->time_calls(calls, team));
  batch.exchange_ms = bench_.processes().max(batch.exchange_ms);
  return bench_.processes().max(batch.ms);
}

void Protocol::check() {
  checked_ = workload_->check();
  const CheckResult verdict = combine_verdicts(checked_.verdict, bench_.processes());
  if (std::isfinite(verdict.checksum)) record_.checksum = verdict.checksum;
  if (verdict.fault) return end_as_wrong(verdict);
  record_.error = verdict.error;
  preparation_.deadline.enforce();
  record_times(samples_, cost_, record_);
  record_.timed_by = timed_by_spbench;
  record_.checked = true;
}

void Protocol::end_as_wrong(const CheckResult& verdict, const std::string& circumstance) {
  record_.status = Status::wrong;
  record_.error = verdict.error;
  record_.reason = circumstance + verdict.fault.value_or("");
}

void Protocol::record_figures() {
  const Operation& op = *preparation_.which.op;
  const auto median_of = [&](const auto& part) {
    return bench_.processes().max(summarize(samples_of(part).ms).median);
  };
  if (bench_.partition != nullptr) record_.exchange_ms = median_of(&CallTimes::exchange_ms);
  record_.fit = checked_.fit;
  record_.log_likelihood = checked_.log_likelihood;
  record_.history = checked_.history;
  record_.result_nnz = checked_.result_entries;
  // No loop that only moves bytes stands for finding a structure.
  if (op.primitive->contracts) record_.limit_ms.reset();
  Labels figures;
  for (const auto& [name, count] : checked_.figures) {
    figures[name] = fmt::to_string(count);
    add_detail(record_, fmt::format("{}={}", name, count));
  }
  for (std::size_t step = 0; step < op.steps.size() && !op.has_step_records; ++step) {
    const std::string name = fmt::format("{}_ms", op.steps[step]);
    const double ms = median_of([&](const CallTimes& batch) { return batch.steps_ms[step]; });
    figures[name] = fmt::format("{:.6g}", ms);
    add_detail(record_, fmt::format("{}={}", name, rounded(ms)));
  }
  record_.figures = spell_labels(figures);
}

Samples Protocol::samples_of(const std::function<double(const CallTimes&)>& part) const {
  Samples samples{{}, samples_.calls_per_sample};
  for (const CallTimes& batch : std::span(batches_).last(samples_.ms.size()))
    samples.ms.push_back(part(batch) / static_cast<double>(samples.calls_per_sample));
  return samples;
}

void Protocol::record_steps(std::span<Record> steps) const {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    record_times(samples_of([&](const CallTimes& batch) { return batch.steps_ms[i]; }),
                 cost_.steps[i], steps[i]);
    if (cost_.steps[i].flops == 0) steps[i].gflops.reset();
    if (cost_.steps[i].bytes == 0) steps[i].gbps = steps[i].limit_ms = std::nullopt;
    if (i < checked_.step_errors.size()) steps[i].error = checked_.step_errors[i];
    steps[i].fit = steps[i].log_likelihood = std::nullopt;
    steps[i].history.clear();
    steps[i].checksum.reset();
    for (const CountedEvent& event : hardware_events()) (steps[i].*event.field).reset();
  }
}

}  // namespace spbench
