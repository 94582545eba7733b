#include "base/timing/thread_clock.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>

namespace spbench {
namespace {

thread_local ThreadClock* running_clock = nullptr;

}  // namespace

ThreadClock::ThreadClock(int threads) : lanes_(static_cast<std::size_t>(threads)) {
  // Allocating inside a region would count as work.
  for (Lane& lane : lanes_) lane.stretches_ms.reserve(64);
}

bool ThreadClock::Lane::set_working(bool is_working) {
  const bool was_working = working.has_value();
  if (working) stretches_ms.back() += working->elapsed_ms();
  working = is_working ? std::optional(Stopwatch()) : std::nullopt;
  return was_working;
}

ThreadClock* ThreadClock::running() { return running_clock; }

ThreadClock::Lane*& ThreadClock::own_lane() {
  static thread_local Lane* lane = nullptr;
  return lane;
}

std::optional<ThreadShares> ThreadClock::measure(int threads,
                                                 const std::function<double()>& time_call) {
  if (threads == 1) return ThreadShares{0, 0};
  ThreadClock clock(threads);
  double call_ms = 0;
  running_clock = &clock;
  try {
    call_ms = time_call();
  } catch (...) {
    running_clock = nullptr;
    throw;
  }
  running_clock = nullptr;
  const double whole_ms = std::max(call_ms - clock.bookkeeping_ms_, clock.regions_ms_);
  if (clock.regions_ms_ == 0 || clock.is_spoilt_) return std::nullopt;
  // Outside the regions, one thread works while the others wait.
  const double serial_waiting_ms = (whole_ms - clock.regions_ms_) * (threads - 1) / threads;
  return ThreadShares{(clock.busiest_ms_ - clock.mean_ms_ + serial_waiting_ms) / whole_ms,
                      std::max(clock.regions_ms_ - clock.busiest_ms_, 0.0) / whole_ms};
}

void ThreadClock::time_region(const std::function<void(const Work&)>& start, const Work& work) {
  const Work timed_work = [&] {
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    if (thread >= lanes_.size()) return work();
    Lane& lane = *(own_lane() = &lanes_[thread]);
    lane.stretches_ms.push_back(0);
    lane.set_working(true);
    work();
    lane.set_working(false);
    own_lane() = nullptr;
  };
  running_clock = nullptr;
  const Stopwatch region;
  start(timed_work);
  regions_ms_ += region.elapsed_ms();
  const Stopwatch bookkeeping;
  add_up_lanes();
  running_clock = this;
  bookkeeping_ms_ += bookkeeping.elapsed_ms();
}

void ThreadClock::time_barrier(const Work& wait) {
  time_wait(wait);
  if (own_lane() != nullptr && omp_get_level() == 1) own_lane()->stretches_ms.push_back(0);
}

void ThreadClock::time_wait(const Work& wait) {
  // The wait may report the same barrier again, so the lane is out of its reach meanwhile.
  Lane* lane = std::exchange(own_lane(), nullptr);
  if (lane == nullptr) return wait();
  lane->set_working(false);
  wait();
  lane->set_working(true);
  own_lane() = lane;
}

void ThreadClock::time_task(const Work& task) {
  const auto thread = static_cast<std::size_t>(omp_get_thread_num());
  if (thread >= lanes_.size()) return task();
  Lane& lane = lanes_[thread];
  Lane* before = std::exchange(own_lane(), &lane);
  const bool was_working = lane.set_working(true);
  task();
  lane.set_working(was_working);
  own_lane() = before;
}

void ThreadClock::add_up_lanes() {
  for (std::size_t stretch = 0; stretch < lanes_.front().stretches_ms.size(); ++stretch) {
    double longest_ms = 0;
    for (const Lane& lane : lanes_) {
      const double ms = stretch < lane.stretches_ms.size() ? lane.stretches_ms[stretch] : 0;
      longest_ms = std::max(longest_ms, ms);
      mean_ms_ += ms / static_cast<double>(lanes_.size());
    }
    busiest_ms_ += longest_ms;
  }
  for (Lane& lane : lanes_) lane.stretches_ms.clear();
}

}  // namespace spbench
