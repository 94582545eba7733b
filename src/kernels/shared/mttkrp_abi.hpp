// What the host tells a kernel that takes a tensor, as those of MTTKRP and TTMc do. One call
// computes the product for one output mode.
#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

/// The end of a block of terms in a long slice.
struct SliceBlock {
  Size end;    ///< A position, as in a task.
  Size slice;  ///< Among the task's long slices.
};

/// The slices that one task sums in blocks, as long_slices.hpp describes.
struct LongSlices {
  const SliceBlock* blocks;  ///< In the order of their ends.
  Size block_count;
  const Size* rows;  ///< One for each slice.
  Size count;
  double* sums;  ///< k for each slice. They are 0 between calls.
};

/// A part of the work that one thread does alone. Several tasks may add to the same rows of the
/// result, so only one of them writes there. Each of the others adds to a copy of its own, and the
/// copies are added to the result after a barrier.
struct MttkrpTask {
  Size begin;  ///< In the format's own unit, such as entries.
  Size end;
  Size own_first;  ///< The rows that it writes in the result. They tile the result.
  Size own_end;
  Size copy_first;  ///< The rows that it has a copy of, all before `own_first`.
  Size copy_end;
  Size copy_place;  ///< Where the copy starts among all the copies, in rows.
  LongSlices long_slices;
};

/// `Arguments::facts` points to this.
struct MttkrpPass {
  Size order;  ///< This and the widths are for a kernel that does not have them as constants.
  Size k;      ///< The columns of the result.
  const Size* ranks;  ///< Those of each factor.
  Size mode;

  Size rows;
  const MttkrpTask* tasks;
  Size task_count;
};

/// The scratch space starts with this many cache lines, for locks or a counter. The copies follow,
/// and then what each thread needs for itself.
inline constexpr Size mttkrp_control_lines = 1024;

/// A kernel takes the k columns in as few strips as fit its registers, all but the last this wide.
constexpr Size strip_columns(Size k, Size lanes) {
  const Size vectors = (k + lanes - 1) / lanes;
  const Size strips = (vectors + 8) / 9;
  return smaller(k, (vectors + strips - 1) / strips * lanes);
}

/// CP-APR divides by the model's value, or by this if that is less.
inline constexpr double least_model_value = 1e-10;

/// How many entries ahead a kernel prefetches the rows that they select.
inline constexpr Size mttkrp_lookahead = 32;

}  // namespace spbench::kernel
