// Extra calls of a kernel, which show where its time goes. They are kept apart from the samples,
// so that watching a call never slows one that is reported.
#pragma once

#include "base/system/team.hpp"
#include "base/timing/sampling.hpp"
#include "spbench/record.hpp"

namespace spbench {

/// A few calls that take about a twentieth of the time that the samples take.
class Diagnosis {
 public:
  /// The team must be the one that makes the calls. `evict` may be empty.
  Diagnosis(const Team& team, TimeCalls time_calls, Evict evict, const SamplingOptions& sampling);

  /// Sets `waiting_share` and `overhead_share`, if the kernel's threads can be timed.
  void time_threads(Record& record) const;
  /// Sets the fields of those hardware events that can be counted.
  void count_events(Record& record) const;

 private:
  const Team& team_;
  TimeCalls time_calls_;
  Evict evict_;
  double budget_ms_;
};

}  // namespace spbench
