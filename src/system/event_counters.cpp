#include "system/event_counters.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace spbench {
namespace {

int open_counter(const CountedEvent& event, pid_t thread) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.type = event.type;
  wanted.config = event.config;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  wanted.disabled = 1;
  // Counting inside the operating system takes privileges that few users have.
  wanted.exclude_kernel = 1;
  wanted.exclude_hv = 1;
  constexpr int any_cpu = -1;
  constexpr int no_group = -1;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &wanted, thread, any_cpu, no_group, PERF_FLAG_FD_CLOEXEC));
}

/// Events take turns if the CPU has too few counters, so a count is scaled up to the whole time.
std::optional<double> read_counter(const Descriptor& counter) {
  struct {
    std::uint64_t count;
    std::uint64_t time_enabled;
    std::uint64_t time_running;
  } reading{};
  if (read(counter.get(), &reading, sizeof reading) != sizeof reading) return std::nullopt;
  // The clock of a thread that slept throughout stands still.
  if (reading.time_enabled == 0) return 0;
  if (reading.time_running == 0) return std::nullopt;
  return static_cast<double>(reading.count) * static_cast<double>(reading.time_enabled) /
         static_cast<double>(reading.time_running);
}

std::string explain_counter_error(int error) {
  switch (error) {
    case EACCES:
    case EPERM:
      return "this user may not count events; that takes `sysctl kernel.perf_event_paranoid=2` or "
             "lower, and in a container also the capability PERFMON";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP: return "the CPU does not offer them here, as is usual in a virtual machine";
    case ENOSYS: return "this system has no perf_event_open";
    default: return std::generic_category().message(error);
  }
}

}  // namespace

const std::vector<CountedEvent>& hardware_events() {
  static const std::vector<CountedEvent> events{
      {"cycles", &Record::cycles, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
      {"instructions", &Record::instructions, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
      {"cache misses", &Record::cache_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
      {"branch misses", &Record::branch_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}};
  return events;
}

EventCounters::EventCounters(const std::vector<CountedEvent>& events, const Team& team) {
  std::vector<pid_t> threads(static_cast<std::size_t>(team.size()));
  team.run([&](int part) {
    threads[static_cast<std::size_t>(part)] = static_cast<pid_t>(syscall(SYS_gettid));
  });
  for (const CountedEvent& event : events) {
    Counter& counter = counters_.emplace_back();
    counter.event = event;
    for (const pid_t thread : threads) {
      const int number = open_counter(event, thread);
      if (number < 0) counter.error = errno;
      counter.of_threads.emplace_back(number);
    }
  }
}

std::optional<std::string> EventCounters::fault() const {
  std::vector<std::string_view> names;
  int error = 0;
  for (const Counter& counter : counters_) {
    if (counter.error == 0) continue;
    names.emplace_back(counter.event.name);
    error = counter.error;
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("{} are not counted: {}", in_words(names), explain_counter_error(error));
}

void EventCounters::send_to_all(unsigned long request) const {
  for (const Counter& counter : counters_) {
    for (const Descriptor& own : counter.of_threads) ioctl(own.get(), request, 0);
  }
}

void EventCounters::count(const std::function<Index()>& make_calls, Record& record) const {
  send_to_all(PERF_EVENT_IOC_ENABLE);
  const auto calls = static_cast<double>(make_calls());
  send_to_all(PERF_EVENT_IOC_DISABLE);
  for (const Counter& counter : counters_) {
    std::optional<double> sum = 0;
    for (const Descriptor& own : counter.of_threads) {
      const std::optional<double> count = read_counter(own);
      sum = sum && count ? std::optional(*sum + *count / calls) : std::nullopt;
    }
    record.*counter.event.field = sum;
  }
}

}  // namespace spbench
