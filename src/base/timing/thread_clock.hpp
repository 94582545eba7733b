// Times the threads of a call one by one, to find how long they wait for each other.
#pragma once

#include <atomic>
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

  /// True on a thread that is doing a timed region's own work.
  static bool times_this_thread() { return own_lane() != nullptr; }

  /// The clock of the calling thread's call, or null. Inside a region it is null.
  static ThreadClock* running();

  /// `start` opens a parallel region, and calls its argument on each thread. That does the `work`.
  void time_region(const std::function<void(const Work&)>& start, const Work& work);

  /// Waits at a barrier, and keeps that time apart from the calling thread's work.
  static void time_barrier(const Work& wait);
  /// The same for a wait that the other threads take no part in, as for tasks to end.
  static void time_wait(const Work& wait);

  /// Counts an OpenMP task of this clock's region as work, even if the thread does it in a wait.
  void time_task(const Work& task);
  /// Some work could not be timed, so `measure` gives nothing.
  void give_up() { is_spoilt_ = true; }

 private:
  /// One thread's work between each two barriers of a region.
  struct alignas(128) Lane {
    std::optional<Stopwatch> working;  ///< Empty while it waits.
    std::vector<double> stretches_ms;

    /// Returns whether it was working before.
    bool set_working(bool is_working);
  };

  explicit ThreadClock(int threads);
  static Lane*& own_lane();
  void add_up_lanes();

  std::vector<Lane> lanes_;
  std::atomic<bool> is_spoilt_ = false;
  double regions_ms_ = 0;
  double bookkeeping_ms_ = 0;
  double busiest_ms_ = 0;  ///< In each stretch, the work of the thread that took longest.
  double mean_ms_ = 0;
};

}  // namespace spbench
