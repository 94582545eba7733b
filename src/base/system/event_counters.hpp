// The CPU's event counters, through Linux's perf_event_open.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/system/descriptor.hpp"
#include "base/system/team.hpp"
#include "spbench/record.hpp"

namespace spbench {

struct CountedEvent {
  const char* name;
  std::optional<double> Record::*field;
  std::uint32_t type;  ///< This and `config` are as in `perf_event_attr`.
  std::uint64_t config;
};

/// Those of `--counters`.
const std::vector<CountedEvent>& hardware_events();

/// A hybrid CPU has a counting unit (PMU) for each kind of core, and an event counts only while its
/// thread is on that kind. This gives the event's `config` for each of the units in `devices`.
std::vector<std::uint64_t> configs_for_cores(
    const CountedEvent& event,
    const std::filesystem::path& devices = "/sys/bus/event_source/devices");

/// As Linux reports it.
struct CounterReading {
  std::uint64_t count = 0;
  std::uint64_t time_enabled = 0;
  std::uint64_t time_running = 0;
};

/// One thread's count from its readings on each kind of core. Empty if none ever ran.
std::optional<double> whole_count(const std::vector<CounterReading>& readings);

/// Counts events in the user-space code of a team's threads.
class EventCounters {
 public:
  EventCounters(const std::vector<CountedEvent>& events, const Team& team);

  /// Which events cannot be counted here and why, if there are any.
  std::optional<std::string> fault() const;

  /// Runs `make_calls`, which returns the number of calls that it made. Each event that can be
  /// counted goes into the record, summed over the threads and divided by that number.
  void count(const std::function<Index()>& make_calls, Record& record) const;

 private:
  struct Counter {
    CountedEvent event;
    std::deque<std::deque<Descriptor>> of_threads{};  ///< One for each kind of core.
    int error = 0;
  };

  void send_to_all(unsigned long request) const;

  std::deque<Counter> counters_;
};

}  // namespace spbench
