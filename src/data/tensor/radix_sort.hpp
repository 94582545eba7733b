#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "base/index.hpp"
#include "base/system/memory.hpp"

namespace spbench {

/// Bit-packed coordinates, most significant word first.
template <std::size_t Words>
using SortKey = std::array<Index, Words>;

template <std::size_t Words>
struct SortItem {
  SortKey<Words> key;
  double value;
};

/// Without branches, so that a search among splitters does not stall on each step.
template <std::size_t Words>
bool sorts_before(const SortKey<Words>& a, const SortKey<Words>& b) {
  unsigned before = 0;
  for (std::size_t word = Words; word-- > 0;) {
    before = static_cast<unsigned>(a[word] < b[word]) |
             (static_cast<unsigned>(a[word] == b[word]) & before);
  }
  return before != 0;
}

template <std::size_t Words>
void insertion_sort(std::span<SortItem<Words>> items) {
  for (Index i = 1; i < items.size(); ++i) {
    if (!sorts_before(items[i].key, items[i - 1].key)) continue;
    const SortItem<Words> item = items[i];
    Index place = i;
    for (; place > 0 && sorts_before(item.key, items[place - 1].key); --place) {
      items[place] = items[place - 1];
    }
    items[place] = item;
  }
}

inline constexpr Index insertion_sort_limit = 16;

/// Sorts stably, but for neighbourhoods of up to `insertion_sort_limit` items. Each level takes its
/// digit from the range that the keys really span, so clustered keys waste no pass.
template <std::size_t Words>
void radix_presort(std::span<SortItem<Words>> items, std::span<SortItem<Words>> scratch,
                   std::size_t word) {
  Index min = items.front().key[word];
  Index max = min;
  for (const auto& item : items) {
    min = std::min(min, item.key[word]);
    max = std::max(max, item.key[word]);
  }
  if (min == max) {
    if (word + 1 < Words) radix_presort(items, scratch, word + 1);
    return;
  }
  constexpr Index widest_digit = 13;
  const Index span_bits = bits_to_hold(max - min);
  const Index shift =
      span_bits - std::min<Index>({span_bits, widest_digit, bits_to_hold(items.size()) + 1});
  const auto digit = [=](const SortItem<Words>& item) { return (item.key[word] - min) >> shift; };

  Buffer<Index> next(((max - min) >> shift) + 1, 0);
  for (const auto& item : items) ++next[digit(item)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  for (const auto& item : items) scratch[next[digit(item)]++] = item;
  std::copy_n(scratch.begin(), items.size(), items.begin());

  Index start = 0;
  for (const Index end : next) {
    if (end - start > insertion_sort_limit) {
      radix_presort(items.subspan(start, end - start), scratch, word);
    }
    start = end;
  }
}

/// Stable.
template <std::size_t Words>
void radix_sort(std::span<SortItem<Words>> items, Buffer<SortItem<Words>>& scratch) {
  const auto by_key = [](const auto& a, const auto& b) { return sorts_before(a.key, b.key); };
  if (std::ranges::is_sorted(items, by_key)) return;
  scratch.resize(items.size());
  radix_presort<Words>(items, scratch, 0);
  insertion_sort(items);
}

}  // namespace spbench
