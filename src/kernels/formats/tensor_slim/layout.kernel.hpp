// The structures that slim's packer writes for a tensor, and its kernel reads.
#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

/// A longer fibre is cut, which also keeps the rounding error of its sum small.
inline constexpr Size longest_fibre = 256;

/// The arrays of the copy for one output mode. They follow the table of values, which is array 0.
enum class FibreArray { windows, groups, fibres, entries, values, count };

/// Some neighbouring fibres, which all add to one band of the result. The last window is followed
/// by one whose positions are the sizes of the arrays.
struct FibreWindow {
  Size first_group;
  Size first_fibre;
  Size first_entry;
  U32 band_first;  ///< The output mode's indices are stored as offsets from this row.
  U32 band_end;
};

/// `count` sets of `twins` fibres each. The fibres of a set have the same `length` entries, which
/// are stored once. Most sets have one fibre.
struct FibreGroup {
  U16 length;
  U16 twins;
  U16 count;
};

}  // namespace spbench::kernel
