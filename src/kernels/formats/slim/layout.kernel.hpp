// The slim format. Rows are taken in windows whose results fit a core's cache. Within a window they
// are grouped by length, so no row needs an offset and every inner loop has a count that the branch
// predictor has just seen. Nothing is padded: a window's entries are those of CSR, reordered.
//
// For SpMV, a group's rows go in slices of `slice_rows`, stored abreast: the first entry of each,
// then the second of each. The rows left over, and all rows for SpMM, are stored one after another.
// Before its groups, a window may have bands: slices of rows that each repeat the row above, one
// column to the right, as on a regular grid. A band stores only the columns of its first row.
//
// A group's sums must be scattered to their rows, which for short rows takes as long as the sums.
// So for SpMV a window without bands may keep the first entries of its rows in tiers. Rows of
// 1, 3, 1 and 9 entries can have a top tier with one entry of all four, a deeper tier with two
// more of the second and the fourth, and a group with the last six. The groups are multiplied
// first. Each tier then spreads the deeper sums over its own rows, by a mask, and adds its
// entries.
#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

[[maybe_unused]] constexpr Size window_rows = 8192;
/// SpMM scatters whole rows over its window of the result, so its windows are shorter.
[[maybe_unused]] constexpr Size spmm_window_rows = window_rows / 4;

/// One cache line of results, whatever the vector width, so the layout is the same everywhere.
[[maybe_unused]] constexpr Size slice_bytes = 64;

/// How many entries ahead a kernel may look. The columns and the values have as many to spare.
[[maybe_unused]] constexpr Size slim_lookahead = 384;

/// Scratch starts with a part for each thread. It keeps track of the thread's windows, and then has
/// room to collect a window's sums twice, which a small stack would not hold.
[[maybe_unused]] constexpr Size slim_cursor_bytes = 128;
[[maybe_unused]] constexpr Size slim_thread_bytes =
    slim_cursor_bytes + 2 * (window_rows * sizeof(double) + slice_bytes);

struct SlimGroup {
  Size length;
  Size rows;
};

/// Its rows go in slices, and the last slice may have fewer.
struct SlimTier {
  U16 rows;
  U16 steps;  ///< The entries that it has of each row. It is 0 for a tier that adds empty rows.
};

struct SlimBand {
  U32 length;
  U16 first_row;  ///< In the window.
  U16 rows;
};

/// Each of its ranges ends where the next window's begins.
struct SlimWindow {
  Size first_row;
  Size first_entry;
  Size first_column = 0;  ///< A position among the stored columns.
  Size first_band = 0;
  Size first_group = 0;
  Size first_listed_row = 0;
  Size first_tier = 0;
  Size first_mask = 0;
  Size base_column = 0;  ///< Columns are stored as offsets from it.

  /// A window whose groups have the rows in their own order needs no list of them.
  bool keeps_row_order() const {
    return first_listed_row == this[1].first_listed_row && first_band == this[1].first_band &&
           first_tier == this[1].first_tier;
  }
};

enum class SlimArray {
  windows,
  bands,
  groups,
  row_order,
  tiers,
  masks,
  columns,
  values,
  table,
  column_order,
  segment_offsets,
  segments
};

/// A call's arrays.
struct SlimView {
  const SlimWindow* windows;
  const SlimBand* bands;
  const SlimGroup* groups;
  const U16* row_order;  ///< For each row of a group, its position among the rows in groups.
  const SlimTier* tiers;
  const U16* masks;  ///< For each slice of a tier, the rows that have entries in a deeper one.
  const void* columns;
  const void* values;
  const void* table;
  const U32* column_order;  ///< The operand's element for each stored column, if they differ.
  Size reordered_columns;
  // With segments: for each row of the result, the stored rows that are its segments.
  const U32* segment_offsets;
  const U32* segments;

  explicit SlimView(const Arguments& arguments)
      : windows(arguments.array<SlimWindow>(SlimArray::windows)),
        bands(arguments.array<SlimBand>(SlimArray::bands)),
        groups(arguments.array<SlimGroup>(SlimArray::groups)),
        row_order(arguments.array<U16>(SlimArray::row_order)),
        tiers(arguments.array<SlimTier>(SlimArray::tiers)),
        masks(arguments.array<U16>(SlimArray::masks)),
        columns(arguments.array<void>(SlimArray::columns)),
        values(arguments.array<void>(SlimArray::values)),
        table(arguments.array<void>(SlimArray::table)),
        column_order(arguments.array<U32>(SlimArray::column_order)),
        reordered_columns(arguments.arrays[static_cast<int>(SlimArray::column_order)].count),
        segment_offsets(arguments.array<U32>(SlimArray::segment_offsets)),
        segments(arguments.array<U32>(SlimArray::segments)) {}
};

}  // namespace spbench::kernel
