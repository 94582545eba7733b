// The slim format. Rows are taken in windows whose results fit a core's cache. Within a window they
// are grouped by length, so no row needs an offset and every inner loop has a count that the branch
// predictor has just seen. Nothing is padded: a window's entries are those of CSR, reordered.
//
// For SpMV, a group's rows go in slices of `slice_rows`, stored abreast: the first entry of each,
// then the second of each. The rows left over, and all rows for SpMM, are stored one after another.
#pragma once

#include "formats/kernel/abi.hpp"

namespace spbench::kernel {

[[maybe_unused]] constexpr Size window_rows = 2048;

/// One cache line of results, whatever the vector width, so the layout is the same everywhere.
[[maybe_unused]] constexpr Size slice_bytes = 64;

/// How many entries ahead a kernel may look. The columns and the values have as many to spare.
[[maybe_unused]] constexpr Size slim_lookahead = 384;

struct SlimGroup {
  Size length;
  Size rows;
};

/// Each of its ranges ends where the next window's begins.
struct SlimWindow {
  Size first_row;
  Size first_entry;
  Size first_group;
  Size first_place;  ///< A window with one group keeps its rows in order, and has no places.
  Size base_column;  ///< Columns are stored as offsets from it.
};

/// A call's arrays.
struct SlimView {
  const SlimWindow* windows;
  const SlimGroup* groups;
  const U16* places;  ///< For each stored row, its position in the window.
  const void* columns;
  const void* values;
  const void* table;
  const U32* column_order;  ///< The operand's element for each stored column, if they differ.
  Size reordered_columns;

  explicit SlimView(const Arguments& arguments)
      : windows(arguments.array<SlimWindow>(0)),
        groups(arguments.array<SlimGroup>(1)),
        places(arguments.array<U16>(2)),
        columns(arguments.array<void>(3)),
        values(arguments.array<void>(4)),
        table(arguments.array<void>(5)),
        column_order(arguments.array<U32>(6)),
        reordered_columns(arguments.arrays[6].count) {}
};

}  // namespace spbench::kernel
