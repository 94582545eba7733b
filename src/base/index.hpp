#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace spbench {

/// A coordinate, a position or a count. Inside the library all of them start at 0.
using Index = std::uint64_t;

/// The place of something that is left out.
inline constexpr Index nowhere = UINT64_MAX;

struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool contains(Index index) const { return begin <= index && index < end; }
};

constexpr Index divide_up(Index count, Index divisor) { return (count + divisor - 1) / divisor; }

constexpr Index round_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

/// Where part `part` starts when `count` items are dealt evenly.
constexpr Index share_start(Index count, Index part, Index parts) {
  return count / parts * part + std::min(part, count % parts);
}

constexpr Range share(Index count, Index part, Index parts) {
  return {share_start(count, part, parts), share_start(count, part + 1, parts)};
}

/// The first index of `range` at which `is_past` holds, given that it holds from there on.
template <class Predicate>
Index first_where(Range range, Predicate is_past) {
  while (range.begin < range.end) {
    const Index middle = range.begin + range.size() / 2;
    if (is_past(middle)) {
      range.end = middle;
    } else {
      range.begin = middle + 1;
    }
  }
  return range.begin;
}

/// Items that are decoded at a time: enough to pay for a look-up, few enough to stay in cache.
inline constexpr Index batch_size = 4096;

template <class Body>
void for_each_batch(Range range, Body body, Index size = batch_size) {
  for (Index begin = range.begin; begin < range.end; begin += size) {
    body(Range{begin, std::min(begin + size, range.end)});
  }
}

/// Calls `body` with a zero of the unsigned type that is `bytes` wide.
template <class Body>
void with_unsigned(int bytes, Body body) {
  switch (bytes) {
    case 1: return body(std::uint8_t{});
    case 2: return body(std::uint16_t{});
    case 4: return body(std::uint32_t{});
    default: return body(std::uint64_t{});
  }
}

/// Sets a bit in an array that several threads share.
inline void mark_bit(Index* words, Index bit) {  // NOLINT(readability-non-const-parameter)
  const Index mask = Index{1} << bit % 64;
  if ((__atomic_load_n(words + bit / 64, __ATOMIC_RELAXED) & mask) == 0) {
    __atomic_fetch_or(words + bit / 64, mask, __ATOMIC_RELAXED);
  }
}

/// std::bit_width, whose type differs between standard libraries.
constexpr Index bits_to_hold(Index largest) {
  return static_cast<Index>(64 - std::countl_zero(largest));
}

/// The narrowest of 1, 2, 4 and 8 bytes that holds `largest`.
constexpr int bytes_to_hold(Index largest) {
  if (largest <= UINT8_MAX) return 1;
  if (largest <= UINT16_MAX) return 2;
  return largest <= UINT32_MAX ? 4 : 8;
}

}  // namespace spbench
