#include "base/system/system_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <string>

#include "base/system/cgroup.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = INT64_MAX;
constexpr std::uint64_t kib = 1024;

std::uint64_t room(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

std::uint64_t room_under_ulimit(const fs::path& root, int resource, const std::string& used_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return room(limit.rlim_cur,
              read_system_number(root / "proc/self/status", used_key).value_or(0) * kib);
}

}  // namespace

std::uint64_t available_memory(const fs::path& root) {
  const auto free_kib = read_system_number(root / "proc/meminfo", "MemAvailable:");
  const std::uint64_t least = std::min({free_kib ? *free_kib * kib : unlimited,
                                        cgroup_memory_room(root).value_or(unlimited),
                                        room_under_ulimit(root, RLIMIT_AS, "VmSize:"),
                                        room_under_ulimit(root, RLIMIT_DATA, "VmData:")});
  // Stacks, page tables, small allocations and the compiler are outside the budget.
  constexpr std::uint64_t mib = kib * kib;
  return least - std::min(least / 4, 64 * mib + least / 64);
}

// Not getrusage: its peak carries over from the program that started this one.
std::uint64_t peak_rss_bytes() {
  return read_system_number("/proc/self/status", "VmHWM:").value_or(0) * kib;
}

}  // namespace spbench
