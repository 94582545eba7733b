#pragma once

#include <filesystem>
#include <string_view>

namespace spbench {

/// spbench's own, which need not exist. Throws ResourceError.
std::filesystem::path cache_folder();

/// Creates the folder of compiled kernels, $XDG_CACHE_HOME/spbench/kernels, for this user alone.
/// Throws ResourceError if it cannot be written, or if others could plant code in it.
std::filesystem::path open_kernel_cache();

/// The file in that folder for what is compiled from `key`.
std::filesystem::path cache_entry(const std::filesystem::path& folder, std::string_view key,
                                  std::string_view extension);

/// A new private folder, removed with all in it when the object goes.
class ScratchFolder {
 public:
  /// Throws ResourceError.
  explicit ScratchFolder(const std::filesystem::path& parent);
  /// Under $TMPDIR.
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace spbench
