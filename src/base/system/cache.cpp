#include "base/system/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "base/system/descriptor.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

/// Empty unless the variable holds an absolute path, as the XDG rules ask.
fs::path folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? value : "";
}

[[noreturn]] void refuse(const fs::path& folder) {
  const std::string cause = system_error_text();
  throw ResourceError(fmt::format("cannot write in {}: {}", folder.string(), cause));
}

void make_private(const fs::path& folder) {
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      stat(folder.c_str(), &status) != 0) {
    refuse(folder);
  }
  if (status.st_uid != geteuid()) {
    throw ResourceError(fmt::format("{} belongs to another user", folder.string()));
  }
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw ResourceError(fmt::format("other users may write in {}", folder.string()));
  }
  if (access(folder.c_str(), W_OK | X_OK) != 0) refuse(folder);
}

void require_executable(const fs::path& folder) {
  struct statvfs status {};
  if (statvfs(folder.c_str(), &status) != 0) refuse(folder);
  if ((status.f_flag & ST_NOEXEC) != 0) throw ResourceError(folder.string() + " is mounted noexec");
}

std::string hash_text(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

fs::path cache_folder() {
  fs::path root = folder_in("XDG_CACHE_HOME");
  if (root.empty()) root = folder_in("HOME") / ".cache";
  if (root.is_relative()) throw ResourceError("neither XDG_CACHE_HOME nor HOME is set");
  return root / "spbench";
}

fs::path open_kernel_cache() {
  const fs::path cache = cache_folder();
  std::error_code reported_below;
  fs::create_directories(cache.parent_path(), reported_below);
  mkdir(cache.c_str(), S_IRWXU);
  fs::path kernels = cache / "kernels";
  make_private(kernels);
  require_executable(kernels);
  return kernels;
}

fs::path cache_entry(const fs::path& folder, std::string_view key, std::string_view extension) {
  return folder / fmt::format("{}.{}", hash_text(key), extension);
}

std::optional<std::string> read_cached(const fs::path& entry) try {
  std::string content = read_whole_file(entry);
  const std::size_t size = content.size() - std::min(content.size(), hash_text("").size());
  const std::string_view whole = content;
  if (whole.substr(size) != hash_text(whole.substr(0, size))) return std::nullopt;
  content.resize(size);
  return content;
} catch (const Error&) {
  return std::nullopt;
}

void store_cached(const fs::path& entry, std::string_view content) try {
  open_kernel_cache();  // It may have been deleted since the run began.
  OutputFile file(entry);
  file.write(content);
  file.write(hash_text(content));
  file.publish();
} catch (const Error&) {
  return;
}

std::vector<fs::path> scratch_places() {
  std::vector<fs::path> places{folder_in("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm",
                               folder_in("XDG_RUNTIME_DIR")};
  std::erase(places, fs::path());
  return places;
}

void require_room_for_code(const fs::path& folder) {
  require_executable(folder);
  // Only writing shows a quota.
  constexpr std::size_t room_for_a_kernel = std::size_t{1} << 20;
  const fs::path trial = folder / "room";
  const bool has_room =
      (std::ofstream(trial) << std::string(room_for_a_kernel, 'x') << std::flush).good();
  if (!has_room) refuse(folder);
  unlink(trial.c_str());
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = parent / "spbench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse(parent);
  path_ = name;
}

ScratchFolder::ScratchFolder() : ScratchFolder(scratch_places().front()) {}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace spbench
