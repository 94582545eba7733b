#include "base/system/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "base/system/descriptor.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

constexpr mode_t default_mode = 0666;

fs::path resolve(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

std::string path_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_ == "-" || path_ == "/dev/stdout") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    target_ = resolve(path_);
    draft_ = target_.parent_path() / fmt::format(".spbench-{:08x}.part", std::random_device()());
    // A nameless file vanishes even on kill -9, but not every file system has them.
    descriptor_ =
        open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, default_mode);
    if (descriptor_ >= 0) {
      nameless_ = path_of_descriptor(descriptor_);
    } else {
      descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, default_mode);
    }
    if (exists && descriptor_ >= 0) fchmod(descriptor_, existing.st_mode & ACCESSPERMS);
  }
  if (descriptor_ >= 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EBADF) fail();
  throw InputError(cannot_write(path_));
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(descriptor_, bytes)) fail();
}

void OutputFile::write_before_ending(std::string_view bytes, std::string_view ending) {
  const off_t start = lseek(descriptor_, 0, SEEK_CUR);
  if (write_all(descriptor_, std::string(bytes).append(ending))) {
    lseek(descriptor_, start + static_cast<off_t>(bytes.size()), SEEK_SET);
    return;
  }
  const int cause = errno;
  if (ftruncate(descriptor_, start) == 0 && lseek(descriptor_, start, SEEK_SET) == start)
    write_all(descriptor_, ending);
  errno = cause;
  fail();
}

void OutputFile::publish() {
  if (!try_publish()) fail();
  draft_.clear();
}

void OutputFile::finish_from_signal_handler(std::string_view bytes) const noexcept {
  if (write_all(descriptor_, bytes)) try_publish();
}

bool OutputFile::try_publish() const noexcept {
  if (draft_.empty()) return true;
  // A network file system reports a full disk only when the data is flushed.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) return false;
  if (!nameless_.empty() &&
      linkat(AT_FDCWD, nameless_.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    return false;
  }
  return rename(draft_.c_str(), target_.c_str()) == 0;
}

void OutputFile::fail() const {
  throw ResourceError(cannot_write(path_ == "-" ? "standard output" : path_));
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("{}: cannot make the folder: {}", folder.string(), error.message()));
}

void write_whole_file(const std::string& path, std::string_view content) {
  OutputFile file(path);
  file.write(content);
  file.publish();
}

bool would_overwrite(const std::string& output, const std::string& other) {
  const std::string written = output == "-" ? path_of_descriptor(STDOUT_FILENO) : output;
  const std::string kept = other == "-" ? path_of_descriptor(STDIN_FILENO) : other;
  std::error_code ignored;
  if (!fs::exists(written, ignored)) return resolve(written) == resolve(kept);
  return fs::is_regular_file(written, ignored) && fs::equivalent(written, kept, ignored);
}

void refuse_overwriting(const std::string& output, const std::string& input) {
  if (!would_overwrite(output, input)) return;
  throw InputError(fmt::format("writing {} would overwrite the input {}",
                               output == "-" ? "standard output" : output, input));
}

}  // namespace spbench
