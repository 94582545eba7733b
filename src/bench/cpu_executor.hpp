#pragma once

#include "formats/format.hpp"

namespace spbench {

/// One case's kernel with its output, ready to be called on a Team of the problem's size.
class CpuExecutor {
 public:
  /// Assembles: splits the work and makes the output, poisoned.
  CpuExecutor(const PackedMatrix& packed, const kernel::Phases& phases, const Bytes& operand,
              Index result_row_bytes, const Team& team);

  /// Fills the output with NaNs, each thread its own rows, so that a skipped element shows.
  void poison(const Team& team);

  /// A call includes starting and joining the threads, as it does in any library.
  double time_calls(Index calls, const Team& team) const;

  const Bytes& result() const { return result_; }

 private:
  void call(int parts) const;

  kernel::Phases phases_;
  Schedule schedule_;
  Index result_row_bytes_;
  Bytes result_;
  Bytes scratch_;
  kernel::Arguments arguments_;
};

}  // namespace spbench
