#pragma once

#include <cstdint>

namespace spbench {

/// SplitMix64's output function. Fingerprints and operands rest on it, so it can never change.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Maps random bits evenly onto [-1, 1).
constexpr double to_signed_unit(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-52 - 1;
}

}  // namespace spbench
