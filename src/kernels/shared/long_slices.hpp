// Sums a long slice in blocks. An f32 sum that has taken a million terms rounds each new one to a
// few digits. So after every few thousand terms, the kernel moves that row of the result to a sum
// in double precision, and starts the row again from 0. The host has worked out where.
#pragma once

#include "kernels/shared/mttkrp_abi.hpp"

namespace spbench::kernel {

/// `Rows::update(index, body)` calls `body` with a row of the result that it may change.
template <class T, class Rows>
class BlockSums {
 public:
  BlockSums(const LongSlices& slices, Size k, const Rows& rows)
      : slices_(slices), k_(k), rows_(rows) {}

  /// Where the next block ends, or `end` if none does before it.
  Size next_stop(Size end) const {
    return next_ < slices_.block_count ? slices_.blocks[next_].end : end;
  }

  /// Sets aside the blocks that end by this position.
  void reach(Size position) {
    for (; next_ < slices_.block_count && slices_.blocks[next_].end <= position; ++next_) {
      with_sums(slices_.blocks[next_].slice, [](T& element, double& sum) {
        sum += element;
        element = 0;
      });
    }
  }

  /// Adds all that was set aside to the result.
  void finish() const {
    for (Size slice = 0; slice < slices_.count; ++slice) {
      with_sums(slice, [](T& element, double& sum) {
        element = static_cast<T>(element + sum);
        sum = 0;
      });
    }
  }

 private:
  template <class Body>
  void with_sums(Size slice, Body body) const {
    double* sums = slices_.sums + slice * k_;
    rows_.update(slices_.rows[slice], [&](T* row) {
      for (Size c = 0; c < k_; ++c) body(row[c], sums[c]);
    });
  }

  const LongSlices& slices_;
  Size k_;
  const Rows& rows_;
  Size next_ = 0;
};

/// Has `walk(begin, end)` go through a task's entries, from the end of one block to the next.
template <class T, class Rows, class Walk>
[[gnu::always_inline]] inline void walk_in_blocks(const MttkrpTask& task, Size k, const Rows& rows,
                                                  Walk walk) {
  if constexpr (sizeof(T) == sizeof(double)) {
    walk(task.begin, task.end);
  } else {
    BlockSums<T, Rows> sums(task.long_slices, k, rows);
    for (Size done = task.begin; done < task.end;) {
      const Size stop = sums.next_stop(task.end);
      walk(done, stop);
      sums.reach(done = stop);
    }
    sums.finish();
  }
}

}  // namespace spbench::kernel
