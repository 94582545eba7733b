#include "jit/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdlib>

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
  return kernels;
}

fs::path cache_entry(const fs::path& folder, std::string_view key, std::string_view extension) {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return folder / fmt::format("{:016x}{:016x}.{}", hash.high64, hash.low64, extension);
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = parent / "spbench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse(parent);
  path_ = name;
}

ScratchFolder::ScratchFolder()
    : ScratchFolder(folder_in("TMPDIR").empty() ? "/tmp" : folder_in("TMPDIR")) {}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace spbench
