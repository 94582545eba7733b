#include "bench/check/passed_blocks.hpp"

#include <xxhash.h>

#include <algorithm>

namespace spbench {

PassedBlocks::Digest PassedBlocks::digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::optional<PassedBlocks::Verdict> PassedBlocks::find(Index block, const Digest& digest) const {
  const Recent& recent = blocks_[block];
  const auto* const found = std::ranges::find(recent, digest, &Passed::digest);
  return found == recent.end() ? std::nullopt : found->verdict;
}

void PassedBlocks::add(Index block, const Digest& digest, Verdict verdict) {
  Recent& recent = blocks_[block];
  std::shift_right(recent.begin(), recent.end(), 1);
  recent.front() = {digest, verdict};
}

}  // namespace spbench
