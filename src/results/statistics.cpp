#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spbench {
namespace {

/// The largest r for which fewer than r of n fair coins show heads with at most 2.5% chance. The
/// r-th smallest and r-th largest samples then bound the median.
std::size_t interval_rank(std::size_t n) {
  double log_chance = -static_cast<double>(n) * std::numbers::ln2;
  double tail = 0;
  for (std::size_t heads = 0;; ++heads) {
    tail += std::exp(log_chance);
    if (tail > 0.025) return heads;
    log_chance += std::log(static_cast<double>(n - heads) / static_cast<double>(heads + 1));
  }
}

}  // namespace

SampleSummary summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t n = samples.size();
  SampleSummary summary{samples.front(), (samples[(n - 1) / 2] + samples[n / 2]) / 2, std::nullopt};
  if (const std::size_t rank = interval_rank(n); rank > 0) {
    summary.interval = {samples[rank - 1], samples[n - rank]};
  }
  return summary;
}

std::optional<double> relative_spread(const Record& record) {
  if (!record.compute_lo_ms || !record.compute_hi_ms || !(record.compute_ms > 0))
    return std::nullopt;
  return (*record.compute_hi_ms - *record.compute_lo_ms) / 2 / *record.compute_ms;
}

}  // namespace spbench
