#pragma once

#include "backends/cpu/routine.hpp"
#include "plan/sweep.hpp"

namespace spbench {

/// One case's kernel with its output, ready to be called on a Team of the problem's size.
class CpuExecutor {
 public:
  /// Assembles: splits the work and makes the output in `result`, poisoned.
  CpuExecutor(const Case& which, PackedMatrix& packed, Routine& routine, Bytes& operand,
              Bytes& result, const Team& team);

  /// What the constructor will allocate.
  static double bytes_needed(const Case& which, const PackedMatrix& packed);

  /// Fills the output with NaNs or unlikely integers, each thread its own part, so that a skipped
  /// element shows.
  void poison(const Team& team);

  /// A call includes starting and joining the threads, as it does in any library.
  double time_calls(Index calls) const;

 private:
  const Case& case_;
  Routine& routine_;
  Cuts cuts_;
  std::vector<kernel::ArrayView> arrays_;
  Bytes& result_;
  Bytes scratch_;
  Bytes operand_copy_;
  kernel::Arguments arguments_{};
};

}  // namespace spbench
