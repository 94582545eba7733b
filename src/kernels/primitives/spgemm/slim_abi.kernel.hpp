// What slim's packer and its kernel for SpGEMM agree on.
#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

/// Both matrices are CSR, with each entry's column beside its value. The second may also have its
/// pattern as runs: a run is the entries of a row within one word of 64 columns.
enum class ProductArray {
  offsets,
  entries,
  other_offsets,
  other_entries,
  methods,
  run_offsets,
  run_words,
  run_bits
};

/// How a row's columns are found and put in order.
enum class RowMethod : U8 {
  copy,     ///< It selects one row at most.
  compare,  ///< It has so few products that each can be compared with all the others.
  list,     ///< Each new mark is listed, and the list is sorted.
  // It makes so many marks that looking through all of them afterwards costs less.
  scan_bits,
  scan_bytes,
};

/// The most numbers that are sorted by comparing all pairs.
inline constexpr Size most_compared = 32;
/// Loops may read or write so many elements past the end of their work.
inline constexpr Size product_slack = 32;

/// One thread's. The sums and the marks are 0 between rows.
struct RowWorkspace {
  void* sums;
  U8* seen;     ///< For each column, unless the sums are compact.
  U64* bits;    ///< A bit for each column, then one for each of those words, and so on.
  U32* words;   ///< Lists of those words, level by level.
  U32* before;  ///< For each word, the row's entries before it, if the sums are compact.
};

/// The room that `bits` and `words` need for all their levels.
constexpr Size words_for_all_levels(Size columns) { return columns / 63 + 8 * product_slack; }

/// Some consecutive rows, which one thread takes together.
struct ProductTask {
  Size first_row;
  Size end_row;
  Size most_entries;
  // Each call sets these.
  Size entries;
  Size first_entry;
  const U32* staged_columns;
  const void* staged_values;
};

struct SlimProduct {
  ProductTask* tasks;
  const Size* task_order;
  Size task_count;
  Size columns;
  const RowWorkspace* workspaces;

  /// Rows wait in chunks until the result's size is known. A chunk has room for so many columns,
  /// and after them for their values if those wait too. It is null if there is no memory for it.
  Size chunk_entries;
  void* (*chunk)(void* owner, Size number);
  void* owner;

  // The threads count these up.
  alignas(64) Size tasks_taken;
  Size chunks_taken;
  bool lacks_chunk;
};

}  // namespace spbench::kernel
