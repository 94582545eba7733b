// Times the threads of a call one by one, to find how long they wait for each other.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/stopwatch.hpp"

namespace spbench {

/// Shares of a call's time, from 0 to 1.
struct ThreadShares {
  double waiting;   ///< The average thread waits for the busiest one.
  double overhead;  ///< The threads are started, synchronised and joined.
};

/// The code that starts a parallel region or waits at a barrier reports to the running clock, if
/// there is one. No clock runs while a case's samples are taken.
class ThreadClock {
 public:
  using Work = std::function<void()>;

  /// `time_call` makes one call and returns its milliseconds. The result is empty if the call is
  /// meant for several threads and reported no region.
  static std::optional<ThreadShares> measure(int threads, const std::function<double()>& time_call);

  /// The clock of the calling thread's call, or null. Inside a region it is null.
  static ThreadClock* running();

  /// `start` opens a parallel region, and calls its argument on each thread. That does the `work`.
  void time_region(const std::function<void(const Work&)>& start, const Work& work);

  /// Waits at a barrier, and keeps that time apart from the calling thread's work.
  static void time_barrier(void (*wait)());

 private:
  /// One thread's work between each two barriers of a region.
  struct alignas(128) Lane {
    Stopwatch stretch;
    std::vector<double> stretches_ms;
  };

  explicit ThreadClock(int threads);
  static Lane*& own_lane();
  void add_up_lanes();

  std::vector<Lane> lanes_;
  double regions_ms_ = 0;
  double bookkeeping_ms_ = 0;
  double busiest_ms_ = 0;  ///< In each stretch, the work of the thread that took longest.
  double mean_ms_ = 0;
};

}  // namespace spbench
