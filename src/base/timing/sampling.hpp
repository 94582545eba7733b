#pragma once

#include <functional>
#include <vector>

#include "base/index.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Makes that many calls in a row, and returns how many milliseconds they took.
using TimeCalls = std::function<double(Index calls)>;

/// Empties the caches, and returns how many milliseconds that took.
using Evict = std::function<double()>;

struct Samples {
  std::vector<double> ms;  ///< Each is the mean over a batch of calls.
  Index calls_per_sample = 1;
};

/// Far above any clock's resolution and the cost of reading it.
inline constexpr double shortest_sample_ms = 0.5;

/// Warms up, and then samples in batches of as many calls as take `shortest_sample_ms`. With
/// `evict`, a sample is one call after an eviction, which counts towards the time spent.
/// `interlude` runs now and then between two samples, and never after the last.
Samples take_samples(const TimeCalls& time_calls, const SamplingOptions& options,
                     const Evict& evict = {}, const std::function<void()>& interlude = {});

}  // namespace spbench
