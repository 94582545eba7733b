// Sorts a row's columns with few branches, which would be guessed wrong half of the time.
#pragma once

#include "kernels/primitives/spgemm/slim_abi.kernel.hpp"
#include "kernels/shared/vector.hpp"

namespace spbench::kernel {

/// For each of the items, how many of them are smaller. It reads and writes `Width` of both.
template <int Width>
[[gnu::always_inline]] inline void rank_within(const U32* items, Size count, U32* ranks) {
  constexpr int width = lanes<I32> < Width ? lanes<I32> : Width;
  // By memcpy, the vectors would pass through the stack in halves on some CPUs.
  using Items [[gnu::aligned(sizeof(I32))]] = Vector<I32, width>;
  const auto* all = reinterpret_cast<const Items*>(items);
  Items smaller_ones[Width / width] = {};
  for (Size item = 0; item < count; ++item) {
#pragma GCC unroll 8
    for (int i = 0; i < Width / width; ++i)
      smaller_ones[i] -= all[i] > static_cast<I32>(items[item]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < Width / width; ++i) reinterpret_cast<Items*>(ranks)[i] = smaller_ones[i];
}

[[gnu::always_inline]] inline void rank(const U32* items, Size count, U32* ranks) {
  if (count <= most_compared / 2) return rank_within<most_compared / 2>(items, count, ranks);
  rank_within<most_compared>(items, count, ranks);
}

/// Sets bits in a word. If they are its first, the word joins the list that ends at `end`.
template <class Word>
[[gnu::always_inline]] inline void mark(Word* marks, U32 word, Word bits, U32*& end) {
  const Word earlier = marks[word];
  marks[word] = earlier | bits;
  *end = word;
  end += earlier == 0;
}

/// Lists the words that have any mark, and returns the list's end.
template <class Word>
inline U32* list_marked(const Word* marks, Size count, U32* end) {
  for (U32 word = 0; word < count; ++word) {
    *end = word;
    end += marks[word] != 0;
  }
  return end;
}

/// Lists the bits of some words and clears them. It returns the list's end.
inline U32* list_bits(U64* marks, const U32* words, Size count, U32* end) {
  for (const U32* word = words; word < words + count; ++word) {
    const U32 first = *word * 64;
    U64 bits = marks[*word];
    marks[*word] = 0;
    U32* next = end;
    end += __builtin_popcountll(bits);
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, bits &= bits - 1)
        *next++ = first + static_cast<U32>(__builtin_ctzll(bits | U64{1} << 63));
    } while (bits != 0);
  }
  return end;
}

/// Sorts different numbers below `range`. It marks them as bits, sorts the numbers of the words
/// that those fall in, and reads the bits back.
inline void sort_distinct(U32* items, Size count, Size range, U64* marks, U32* words) {
  if (count <= most_compared) {
    U32 copy[most_compared];
    U32 ranks[most_compared];
    __builtin_memcpy(copy, items, sizeof copy);
    rank(copy, count, ranks);
    for (Size i = 0; i < count; ++i) items[ranks[i]] = copy[i];
    return;
  }
  const Size word_count = range / 64 + 1;
  U32* end = words;
  if (word_count <= 2 * count) {
    for (Size i = 0; i < count; ++i) marks[items[i] / 64] |= U64{1} << items[i] % 64;
    end = list_marked(marks, word_count, words);
  } else {
    for (Size i = 0; i < count; ++i) mark(marks, items[i] / 64, U64{1} << items[i] % 64, end);
    sort_distinct(words, static_cast<Size>(end - words), word_count, marks + word_count,
                  words + word_count + product_slack);
  }
  list_bits(marks, words, static_cast<Size>(end - words), items);
}

}  // namespace spbench::kernel
