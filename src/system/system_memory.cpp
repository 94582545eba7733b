#include "system/system_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

namespace spbench {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = INT64_MAX;
constexpr std::uint64_t kib = 1024;

/// The number after `key` at the start of a line, or the file's first number if `key` is empty.
std::optional<std::uint64_t> read_number(const fs::path& file, const std::string& key = "") {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    std::uint64_t number = 0;
    if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> number) {
      return number;
    }
  }
  return std::nullopt;
}

std::uint64_t room(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* anonymous_key;  ///< In memory.stat. The page cache is left out, since it gives way.
};
constexpr CgroupFiles cgroup_v1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "};
constexpr CgroupFiles cgroup_v2{"sys/fs/cgroup", "memory.max", "anon "};

/// A batch system sets its limit on an ancestor of the process's group.
std::uint64_t room_in_group(const fs::path& root, const CgroupFiles& files, fs::path group) {
  std::uint64_t least = unlimited;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    if (const auto limit = read_number(folder / files.limit)) {
      const auto used = read_number(folder / "memory.stat", files.anonymous_key);
      least = std::min(least, room(*limit, used.value_or(0)));
    }
    if (group.empty()) return least;
  }
}

std::uint64_t room_in_cgroups(const fs::path& root) {
  std::uint64_t least = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (controllers.empty() || controllers.find("memory") != std::string::npos) {
      const CgroupFiles& files = controllers.empty() ? cgroup_v2 : cgroup_v1;
      least = std::min(least, room_in_group(root, files, fs::path(path).relative_path()));
    }
  }
  return least;
}

std::uint64_t room_under_ulimit(const fs::path& root, int resource, const std::string& used_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return room(limit.rlim_cur, read_number(root / "proc/self/status", used_key).value_or(0) * kib);
}

}  // namespace

std::uint64_t available_memory(const fs::path& root) {
  const auto free_kib = read_number(root / "proc/meminfo", "MemAvailable:");
  const std::uint64_t least =
      std::min({free_kib ? *free_kib * kib : unlimited, room_in_cgroups(root),
                room_under_ulimit(root, RLIMIT_AS, "VmSize:"),
                room_under_ulimit(root, RLIMIT_DATA, "VmData:")});
  // Stacks, page tables, small allocations and the compiler are outside the budget.
  constexpr std::uint64_t mib = kib * kib;
  return least - std::min(least / 4, 64 * mib + least / 64);
}

// Not getrusage: its peak carries over from the program that started this one.
std::uint64_t peak_rss_bytes() {
  return read_number("/proc/self/status", "VmHWM:").value_or(0) * kib;
}

}  // namespace spbench
