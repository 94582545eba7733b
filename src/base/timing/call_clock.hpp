#pragma once

#include "base/stopwatch.hpp"

namespace spbench {

/// A stopwatch for calls of a kernel. A kernel that runs in another process is timed there, and
/// this leaves out the rest of the round trip.
class CallClock {
 public:
  double elapsed_ms() const { return time_.elapsed_ms() - (left_out_ms() - left_out_before_); }

  /// For the clocks of the calling thread.
  static void leave_out(double ms) { left_out_ms() += ms; }

 private:
  static double& left_out_ms() {
    static thread_local double ms = 0;
    return ms;
  }

  double left_out_before_ = left_out_ms();
  Stopwatch time_;
};

}  // namespace spbench
