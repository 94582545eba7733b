// The limits that a container or a batch system sets through Linux's control groups, of version 1
// or 2. `root` holds proc and sys; tests give it a tree of their own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace spbench {

/// The number after `key` at the start of a line, or the file's first number if `key` is empty.
std::optional<std::uint64_t> read_system_number(const std::filesystem::path& file,
                                                const std::string& key = "");

/// The bytes that are left before the process is killed or throttled. Empty without a limit.
std::optional<std::uint64_t> cgroup_memory_room(const std::filesystem::path& root);

/// How many CPUs' worth of time the process may use, as 1.5. Empty without a quota.
std::optional<double> cgroup_cpu_quota(const std::filesystem::path& root);

}  // namespace spbench
