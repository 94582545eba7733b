#include "base/timing/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spbench {
namespace {

/// Timings vary more between rounds than within one, so each round counts as one observation.
Interval interval_over(const std::vector<Record>& rounds) {
  std::vector<double> medians;
  Interval span{HUGE_VAL, 0};
  for (const Record& round : rounds) {
    const SampleSummary summary = summarize(round.samples_ms);
    medians.push_back(summary.median);
    const Interval own =
        summary.interval.value_or(Interval{summary.min, std::ranges::max(round.samples_ms)});
    span = {std::min(span.low, own.low), std::max(span.high, own.high)};
  }
  return summarize(medians).interval.value_or(span);
}

}  // namespace

std::size_t sign_test_cutoff(std::size_t n, double error_rate) {
  double log_chance = -static_cast<double>(n) * std::numbers::ln2;
  double tail = 0;
  for (std::size_t heads = 0;; ++heads) {
    tail += std::exp(log_chance);
    if (tail > error_rate / 2) return heads;
    log_chance += std::log(static_cast<double>(n - heads) / static_cast<double>(heads + 1));
  }
}

SampleSummary summarize(std::vector<double> samples, double error_rate) {
  std::ranges::sort(samples);
  const std::size_t n = samples.size();
  SampleSummary summary{samples.front(), (samples[(n - 1) / 2] + samples[n / 2]) / 2, std::nullopt};
  if (const std::size_t cutoff = sign_test_cutoff(n, error_rate); cutoff > 0) {
    summary.interval = {samples[cutoff - 1], samples[n - cutoff]};
  }
  return summary;
}

void summarize_samples(Record& record) {
  const SampleSummary summary = summarize(record.samples_ms);
  record.samples = record.samples_ms.size();
  record.compute_ms = summary.median;
  record.compute_min_ms = summary.min;
  if (summary.interval) {
    record.compute_lo_ms = summary.interval->low;
    record.compute_hi_ms = summary.interval->high;
  }
}

std::optional<double> median_of(const std::vector<Record>& records,
                                std::optional<double> Record::*field) {
  std::vector<double> values;
  for (const Record& record : records) {
    if (const auto& value = record.*field) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : std::optional(summarize(values).median);
}

Record pool_rounds(const std::vector<Record>& rounds) {
  if (rounds.back().status != Status::ok) return rounds.back();
  Record pooled = rounds.front();
  pooled.samples_ms.clear();
  for (const Record& round : rounds) {
    pooled.samples_ms.insert(pooled.samples_ms.end(), round.samples_ms.begin(),
                             round.samples_ms.end());
    pooled.error = std::max(pooled.error, round.error);
    pooled.peak_rss_bytes = round.peak_rss_bytes;
  }
  summarize_samples(pooled);
  if (pooled.compute_lo_ms) {
    // A round with most of the samples can pull their median out of the rounds' interval.
    const Interval interval = interval_over(rounds);
    const double median = pooled.compute_ms.value_or(0);
    pooled.compute_lo_ms = std::min(interval.low, median);
    pooled.compute_hi_ms = std::max(interval.high, median);
  }
  for (const auto rate : {&Record::gflops, &Record::gbps}) {
    if (auto& value = pooled.*rate)
      *value *= rounds.front().compute_ms.value_or(0) / pooled.compute_ms.value_or(1);
  }
  for (const auto phase : {&Record::pack_ms, &Record::operand_ms, &Record::assemble_ms,
                           &Record::limit_ms, &Record::gather_limit_ms, &Record::exchange_ms,
                           &Record::waiting_share, &Record::overhead_share, &Record::cycles,
                           &Record::instructions, &Record::cache_misses, &Record::branch_misses}) {
    if (pooled.*phase) pooled.*phase = median_of(rounds, phase);
  }
  return pooled;
}

std::optional<double> relative_spread(const Record& record) {
  if (!record.compute_lo_ms || !record.compute_hi_ms || !(record.compute_ms > 0))
    return std::nullopt;
  return (*record.compute_hi_ms - *record.compute_lo_ms) / 2 / *record.compute_ms;
}

}  // namespace spbench
