// Plain passes over memory: the limit that a kernel is held against, and the eviction for --cold.
#pragma once

#include <span>
#include <vector>

#include "formats/problem.hpp"
#include "timing/sampling.hpp"

namespace spbench {

/// The bytes that one call of a kernel must move.
struct Traffic {
  std::vector<std::span<const std::byte>> read;
  std::vector<std::span<const std::byte>> written;

  Index bytes() const;
};

/// How a streaming pass is sampled in a run that samples its kernels so.
SamplingOptions limit_sampling(SamplingOptions sampling);

/// The time of the fastest of several passes that move these bytes and compute nothing. It
/// overwrites what is written. Call it within a Team's life.
double measure_streaming_limit(const Traffic& traffic, int threads, SamplingOptions sampling,
                               const Evict& evict);

/// Pushes all else out of the caches of a Team, by reading several times what they hold. That also
/// works on memory that only a kernel knows of.
class CacheEvictor {
 public:
  explicit CacheEvictor(const Problem& problem);

  /// Returns the milliseconds that it took.
  double evict() const;

 private:
  int threads_;
  Buffer<std::byte> filler_;
};

}  // namespace spbench
