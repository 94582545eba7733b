#include "bench/measure/diagnosis.hpp"

#include <utility>

#include "base/system/event_counters.hpp"
#include "base/timing/statistics.hpp"
#include "base/timing/thread_clock.hpp"

namespace spbench {

Diagnosis::Diagnosis(const Team& team, TimeCalls time_calls, Evict evict,
                     const SamplingOptions& sampling)
    : team_(team),
      time_calls_(std::move(time_calls)),
      evict_(std::move(evict)),
      budget_ms_(sampling.min_seconds * 1000 / 20) {}

void Diagnosis::time_threads(Record& record) const {
  constexpr std::size_t most_calls = 31;
  std::vector<double> waiting;
  std::vector<double> overhead;
  const Stopwatch spent;
  do {
    if (evict_ && team_.size() > 1) evict_();
    const auto shares = ThreadClock::measure(team_.size(), [&] { return time_calls_(1); });
    if (!shares) return;
    waiting.push_back(shares->waiting);
    overhead.push_back(shares->overhead);
  } while (waiting.size() < most_calls && spent.elapsed_ms() < budget_ms_);
  record.waiting_share = summarize(waiting).median;
  record.overhead_share = summarize(overhead).median;
}

void Diagnosis::count_events(Record& record) const {
  const EventCounters counters(hardware_events(), team_);
  // An eviction must not be counted, so a cold case makes only one call.
  if (evict_) evict_();
  const auto make_calls = [&] {
    Index calls = 0;
    double ms = 0;
    do {
      const Index batch = calls + 1;
      ms += time_calls_(batch);
      calls += batch;
    } while (!evict_ && ms < budget_ms_);
    return calls;
  };
  counters.count(make_calls, record);
}

}  // namespace spbench
