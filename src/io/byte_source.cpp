#include "io/byte_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/text.hpp"
#include "io/bad_input.hpp"

namespace spbench {
namespace {

constexpr std::size_t read_ahead = std::size_t{1} << 16;

}  // namespace

std::size_t ByteSource::read(std::span<char> target) {
  std::size_t filled = 0;
  while (filled < target.size()) {
    const std::size_t count = read_some(target.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

void ByteSource::drain() {
  std::vector<char> discarded(read_ahead);
  while (read_some(discarded) > 0) {
  }
}

std::size_t MemorySource::read_some(std::span<char> target) {
  const std::size_t count = bytes_.copy(target.data(), target.size());
  bytes_.remove_prefix(count);
  return count;
}

FileSource::FileSource(const std::string& path, ProgressCallback on_progress)
    : descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      on_progress_(std::move(on_progress)) {
  if (descriptor_ < 0) {
    throw InputError(fmt::format("{}: cannot open: {}", path, system_error_text()));
  }
  struct stat status {};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
    total_bytes_ = static_cast<Index>(status.st_size);
    posix_fadvise(descriptor_, 0, 0, POSIX_FADV_SEQUENTIAL);
  } else if (S_ISFIFO(status.st_mode)) {
    // A larger pipe lets the writer run ahead while a chunk is being parsed.
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
  }
}

FileSource::~FileSource() { close(descriptor_); }

std::size_t FileSource::read_some(std::span<char> target) {
  ssize_t count = 0;
  while ((count = ::read(descriptor_, target.data(), target.size())) < 0) {
    if (errno == EISDIR) throw BadInput("this is a directory; name the tensor files in it");
    if (errno != EINTR) throw BadInput("cannot read: " + system_error_text());
  }
  bytes_read_ += static_cast<Index>(count);
  if (on_progress_) on_progress_(bytes_read_, total_bytes_);
  return static_cast<std::size_t>(count);
}

std::optional<double> FileSource::share_read() const {
  if (!total_bytes_ || bytes_read_ == 0) return std::nullopt;
  return static_cast<double>(bytes_read_) / static_cast<double>(*total_bytes_);
}

std::string_view PeekableSource::peek(std::size_t count) {
  if (end_ - start_ < count && !exhausted_) {
    buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(start_));
    end_ -= start_;
    start_ = 0;
    buffer_.resize(std::max(buffer_.size(), count + read_ahead));
    end_ += source_.read(std::span(buffer_).subspan(end_));
    exhausted_ = end_ < buffer_.size();
  }
  return {buffer_.data() + start_, end_ - start_};
}

std::size_t PeekableSource::read_some(std::span<char> target) {
  if (start_ == end_) return exhausted_ ? 0 : source_.read_some(target);
  const std::size_t count = peek(1).copy(target.data(), target.size());
  skip(count);
  return count;
}

}  // namespace spbench
