// The CPU's event counters, through Linux's perf_event_open.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spbench/record.hpp"
#include "system/descriptor.hpp"
#include "system/team.hpp"

namespace spbench {

struct CountedEvent {
  const char* name;
  std::optional<double> Record::*field;
  std::uint32_t type;  ///< This and `config` are as in `perf_event_attr`.
  std::uint64_t config;
};

/// Those of `--counters`.
const std::vector<CountedEvent>& hardware_events();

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
    std::deque<Descriptor> of_threads{};
    int error = 0;
  };

  void send_to_all(unsigned long request) const;

  std::deque<Counter> counters_;
};

}  // namespace spbench
