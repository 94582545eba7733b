#pragma once

#include "formats/problem.hpp"

namespace spbench {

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
