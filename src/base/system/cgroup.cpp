#include "base/system/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

namespace spbench {
namespace {

namespace fs = std::filesystem;

/// The folders of the process's group and of its ancestors, since a limit may be set on any. A
/// container sees its own group at the top of the mount, whatever its path says.
std::vector<fs::path> folders_of(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 &&
        (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      folders.push_back(root / "sys/fs/cgroup" / (is_version_2 ? "" : controller) / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

/// The page cache gives way under pressure, but the files of a tmpfs, which count as shmem, do not.
std::uint64_t unreclaimable_bytes(const fs::path& folder) {
  const auto stat = [&](const char* key) {
    return read_system_number(folder / "memory.stat", key);
  };
  if (const auto anonymous = stat("total_rss "))
    return *anonymous + stat("total_shmem ").value_or(0);
  return stat("anon ").value_or(0) + stat("shmem ").value_or(0);
}

/// Version 2 writes "max" for no quota, and version 1 writes -1.
std::optional<double> quota_in(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> read_system_number(const fs::path& file, const std::string& key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    std::uint64_t number = 0;
    if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> number)
      return number;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> cgroup_memory_room(const fs::path& root) {
  std::optional<std::uint64_t> least;
  for (const fs::path& folder : folders_of(root, "memory")) {
    std::uint64_t limit = UINT64_MAX;
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
      limit = std::min(limit, read_system_number(folder / file).value_or(limit));
    if (limit == UINT64_MAX) continue;
    const std::uint64_t room = limit - std::min(limit, unreclaimable_bytes(folder));
    least = std::min(room, least.value_or(room));
  }
  return least;
}

std::optional<double> cgroup_cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& folder : folders_of(root, "cpu")) {
    if (const auto quota = quota_in(folder)) least = std::min(*quota, least.value_or(*quota));
  }
  return least;
}

}  // namespace spbench
