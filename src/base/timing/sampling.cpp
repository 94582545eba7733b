#include "base/timing/sampling.hpp"

#include "base/timing/statistics.hpp"

namespace spbench {

Samples take_samples(const TimeCalls& time_calls, const SamplingOptions& options,
                     const Evict& evict, const std::function<void()>& interlude) {
  if (options.warmup_calls > 0) time_calls(static_cast<Index>(options.warmup_calls));

  Samples samples;
  double total_ms = 0;
  const auto has_enough = [&] {
    const auto count = static_cast<int>(samples.ms.size());
    if (options.samples) return count >= *options.samples;
    return count >= fewest_samples_for_interval && total_ms >= options.min_seconds * 1000;
  };
  // An interlude may disturb the sample after it, so they stay too rare to move the median. They
  // go by the samples alone, which are the same on every process.
  int samples_since_interlude = 0;
  double ms_since_interlude = 0;
  while (!has_enough()) {
    if (interlude && samples_since_interlude >= 4 &&
        ms_since_interlude >= options.min_seconds * 1000 / 4) {
      interlude();
      samples_since_interlude = 0;
      ms_since_interlude = 0;
    }
    if (evict) total_ms += evict();
    const double ms = time_calls(samples.calls_per_sample);
    // One stall can make a tiny batch look long enough, so later samples may still reject it.
    const double too_short = samples.ms.empty() ? shortest_sample_ms : shortest_sample_ms / 8;
    if (!evict && ms < too_short) {
      samples = {{}, 2 * samples.calls_per_sample};
      total_ms = 0;
      continue;
    }
    samples.ms.push_back(ms / static_cast<double>(samples.calls_per_sample));
    total_ms += ms;
    ++samples_since_interlude;
    ms_since_interlude += ms;
  }
  return samples;
}

}  // namespace spbench
