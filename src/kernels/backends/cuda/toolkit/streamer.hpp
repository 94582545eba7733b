#pragma once

#include <optional>

#include "kernels/backends/cuda/toolkit/driver.hpp"

namespace spbench::cuda {

struct Stream {
  void* address;
  Index bytes;
  bool is_written = false;
};

/// Plain passes over the GPU's memory.
class Streamer {
 public:
  explicit Streamer(bool uses_cache);

  /// What the first eviction allocates.
  static Index filler_bytes() { return 4 * Gpu::instance().l2_bytes; }

  /// One launch. The last 16 bytes of a stream are left out if they are not whole.
  void queue_pass(std::span<const Stream> streams) const;

  /// It reads, since written lines would be paid for by the kernel that pushes them out. Returns
  /// the milliseconds that it takes.
  double queue_eviction();

 private:
  DeviceModule module_;
  CUfunction pass_;
  DeviceBuffer sink_;
  std::optional<DeviceBuffer> filler_;
  double eviction_ms_ = 0;
};

}  // namespace spbench::cuda
