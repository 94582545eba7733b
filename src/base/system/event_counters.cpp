#include "base/system/event_counters.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/text.hpp"

namespace spbench {
namespace {

int open_counter(std::uint32_t type, std::uint64_t config, pid_t thread) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.type = type;
  wanted.config = config;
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

std::optional<double> read_counters(const std::deque<Descriptor>& counters) {
  std::vector<CounterReading> readings;
  for (const Descriptor& counter : counters) {
    if (read(counter.get(), &readings.emplace_back(), sizeof readings[0]) != sizeof readings[0])
      return std::nullopt;
  }
  return whole_count(readings);
}

/// Linux's generic "cache misses" are those of the last level on Intel's CPUs only. On AMD's they
/// are those of level 2, and on Arm's those of level 1.
CountedEvent last_level_misses() {
  const auto event = [](std::uint32_t type, std::uint64_t config) {
    return CountedEvent{"cache misses", &Record::cache_misses, type, config};
  };
#if defined(__x86_64__)
  if (__builtin_cpu_is("intel")) return event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES);
  unsigned signature = 0;
  unsigned unused = 0;
  __get_cpuid(1, &signature, &unused, &unused, &unused);
  const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  // Zen's level 3 cannot be counted for a thread. Its event 0x43 counts a core's demand fills, and
  // the mask picks those from memory or from another group of cores, with one more bit since Zen 3.
  if (family >= 0x17) return event(PERF_TYPE_RAW, family >= 0x19 ? 0x5c43 : 0x5843);
#endif
  return event(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_OP_READ << 8 |
                                       PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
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
      last_level_misses(),
      {"branch misses", &Record::branch_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}};
  return events;
}

std::vector<std::uint64_t> configs_for_cores(const CountedEvent& event,
                                             const std::filesystem::path& devices) {
  if (event.type != PERF_TYPE_HARDWARE && event.type != PERF_TYPE_HW_CACHE) return {event.config};
  std::vector<std::uint64_t> configs;
  std::error_code ignored;
  for (const std::filesystem::path& unit : std::filesystem::directory_iterator(devices, ignored)) {
    // Only a unit of cores has the file "cpus". Its type goes into the upper half of `config`.
    std::uint64_t type = 0;
    if (std::filesystem::exists(unit / "cpus", ignored) && std::ifstream(unit / "type") >> type)
      configs.push_back(type << 32 | event.config);
  }
  std::ranges::sort(configs);
  return configs.size() > 1 ? configs : std::vector{event.config};
}

std::optional<double> whole_count(const std::vector<CounterReading>& readings) {
  CounterReading sum;
  for (const CounterReading& reading : readings) {
    sum.count += reading.count;
    sum.time_enabled = std::max(sum.time_enabled, reading.time_enabled);
    sum.time_running += reading.time_running;
  }
  // The clock of a thread that slept throughout stands still.
  if (sum.time_enabled == 0) return 0;
  if (sum.time_running == 0) return std::nullopt;
  // Events take turns if the CPU has too few counters, so the count is scaled up to the whole time.
  return static_cast<double>(sum.count) * static_cast<double>(sum.time_enabled) /
         static_cast<double>(sum.time_running);
}

EventCounters::EventCounters(const std::vector<CountedEvent>& events, const Team& team) {
  std::vector<pid_t> threads(static_cast<std::size_t>(team.size()));
  team.run([&](int part) {
    threads[static_cast<std::size_t>(part)] = static_cast<pid_t>(syscall(SYS_gettid));
  });
  for (const CountedEvent& event : events) {
    Counter& counter = counters_.emplace_back();
    counter.event = event;
    const std::vector<std::uint64_t> configs = configs_for_cores(event);
    for (const pid_t thread : threads) {
      std::deque<Descriptor>& own = counter.of_threads.emplace_back();
      for (const std::uint64_t config : configs) {
        const int number = open_counter(event.type, config, thread);
        if (number < 0) counter.error = errno;
        own.emplace_back(number);
      }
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
    for (const auto& own : counter.of_threads) {
      for (const Descriptor& one : own) ioctl(one.get(), request, 0);
    }
  }
}

void EventCounters::count(const std::function<Index()>& make_calls, Record& record) const {
  send_to_all(PERF_EVENT_IOC_ENABLE);
  const auto calls = static_cast<double>(make_calls());
  send_to_all(PERF_EVENT_IOC_DISABLE);
  for (const Counter& counter : counters_) {
    std::optional<double> sum = 0;
    for (const auto& own : counter.of_threads) {
      const std::optional<double> count = read_counters(own);
      sum = sum && count ? std::optional(*sum + *count / calls) : std::nullopt;
    }
    record.*counter.event.field = sum;
  }
}

}  // namespace spbench
