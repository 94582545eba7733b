#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace spbench {

/// A file that takes its name only on `publish`, so that a full disk or a kill leaves what was
/// there before. "-" (standard output), pipes and devices are written straight through.
class OutputFile {
 public:
  /// Throws InputError if the path cannot be written.
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Unbuffered. Throws ResourceError if the disk is full.
  void write(std::string_view bytes);

  /// Writes both, but so that the next write goes over `ending`. If the disk is full, the ending
  /// goes back where it was. It is not for a stream.
  void write_before_ending(std::string_view bytes, std::string_view ending);

  /// Later writes append to the published file.
  void publish();

  /// Writes and publishes, by system calls alone. A failure goes unreported.
  void finish_from_signal_handler(std::string_view bytes) const noexcept;

  bool is_stream() const { return target_.empty(); }

 private:
  bool try_publish() const noexcept;
  [[noreturn]] void fail() const;

  std::string path_;
  std::filesystem::path target_;  ///< With links followed, so that a link stays a link.
  std::filesystem::path draft_;   ///< Empty once published.
  std::string nameless_;          ///< How to reach a draft that has no name yet.
  int descriptor_ = -1;
};

/// With its parents, unless it is there. Throws InputError.
void make_folder(const std::filesystem::path& folder);

void write_whole_file(const std::string& path, std::string_view content);

/// True if writing to `output` would replace `other`. Either may be "-", and need not exist yet.
bool would_overwrite(const std::string& output, const std::string& other);

/// Throws InputError if it would.
void refuse_overwriting(const std::string& output, const std::string& input);

}  // namespace spbench
