// What Linux says about this process's memory.
#pragma once

#include <cstdint>
#include <filesystem>

namespace spbench {

/// The bytes that can still be allocated, given the free memory, the cgroups and `ulimit`.
/// `root` holds proc and sys; tests give it a tree of their own.
std::uint64_t available_memory(const std::filesystem::path& root = "/");

/// The highest resident size since the process began.
std::uint64_t peak_rss_bytes();

}  // namespace spbench
