#pragma once

#include "base/system/processes.hpp"

namespace spbench::mpi {

/// The coordinates of a row or a column. They may not fit one number.
using Key = std::span<const Index>;

inline bool sorts_before(Key a, Key b) { return std::ranges::lexicographical_compare(a, b); }

/// Cuts the keys into a range for each process, with about as many of the processes' samples in
/// each. A key is never divided, so the last processes may get none.
class Splitters {
 public:
  /// `samples` has this process's keys, of `width` coordinates, end to end.
  Splitters(const Buffer<Index>& samples, std::size_t width, const Processes& processes);

  /// The step at which the processes should sample their items, given this process's count.
  static Index sampling_step(Index own_count, const Processes& processes);

  Index owner(Key key) const {
    return static_cast<Index>(std::upper_bound(firsts_.begin(), firsts_.end(), key, sorts_before) -
                              firsts_.begin());
  }

 private:
  std::vector<std::vector<Index>>
      firsts_;  ///< Of the processes from the second on. Each was sampled.
};

}  // namespace spbench::mpi
