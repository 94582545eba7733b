#pragma once

#include <array>
#include <optional>
#include <span>

#include "base/system/memory.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench {

/// The blocks of earlier results that have passed the check against one right answer. Kernels often
/// agree to the last bit, and hashing a block is far quicker than working out its answer again.
class PassedBlocks {
 public:
  /// A 128-bit hash of a block's bytes.
  using Digest = std::array<Index, 2>;
  static Digest digest_of(std::span<const std::byte> bytes);

  struct Verdict {
    double error = 0;
    double checksum = 0;
  };

  explicit PassedBlocks(Index block_count) : blocks_(block_count, Recent{}) {}

  // Threads may call these at once, for different blocks.
  std::optional<Verdict> find(Index block, const Digest& digest) const;
  void add(Index block, const Digest& digest, Verdict verdict);

 private:
  struct Passed {
    Digest digest{};
    std::optional<Verdict> verdict{};
  };
  /// Several, since kernels that round in different ways take turns.
  using Recent = std::array<Passed, 3>;

  Buffer<Recent> blocks_;
};

}  // namespace spbench
