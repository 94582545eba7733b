#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spbench {

/// spbench's own, which need not exist. Throws ResourceError.
std::filesystem::path cache_folder();

/// Creates the folder of compiled kernels, $XDG_CACHE_HOME/spbench/kernels, for this user alone.
/// Throws ResourceError if it cannot be written, or if others could plant code in it.
std::filesystem::path open_kernel_cache();

/// The file in that folder for what is compiled from `key`.
std::filesystem::path cache_entry(const std::filesystem::path& folder, std::string_view key,
                                  std::string_view extension);

/// The content of such a file. Empty if it is missing, cut or damaged, which a checksum at its end
/// shows. A loader ignores that ending.
std::optional<std::string> read_cached(const std::filesystem::path& entry);

/// The file appears whole or not at all. A failure only costs a later compilation.
void store_cached(const std::filesystem::path& entry, std::string_view content);

/// Where temporary files may go, the best place first.
std::vector<std::filesystem::path> scratch_places();

/// Throws ResourceError if the folder is gone, nearly full, or mounted so that no code can run.
void require_room_for_code(const std::filesystem::path& folder);

/// A new private folder, removed with all in it when the object goes.
class ScratchFolder {
 public:
  /// Throws ResourceError.
  explicit ScratchFolder(const std::filesystem::path& parent);
  /// Under the first of `scratch_places`.
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace spbench
