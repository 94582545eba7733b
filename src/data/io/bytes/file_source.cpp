#include "data/io/bytes/file_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/interruption.hpp"
#include "base/text.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

template <class Read>
std::size_t retrying(Read read) {
  ssize_t count = 0;
  while ((count = read()) < 0) {
    if (errno == EISDIR) throw BadInput("this is a directory; name the tensor files in it");
    if (errno != EINTR) throw BadInput("cannot read: " + system_error_text());
  }
  return static_cast<std::size_t>(count);
}

class RegularFile : public SeekableSource {
 public:
  RegularFile(int descriptor, Index size, ProgressCallback on_progress)
      : descriptor_(descriptor),
        // Standard input may have been read in part already.
        unread_{std::min(static_cast<Index>(lseek(descriptor, 0, SEEK_CUR)), size), size},
        on_progress_(std::move(on_progress)) {
    posix_fadvise(descriptor_, 0, 0, POSIX_FADV_SEQUENTIAL);
  }
  ~RegularFile() override { close(descriptor_); }

  std::size_t read_at(Index position, std::span<char> target) const override {
    const Index wanted =
        std::min<Index>(target.size(), unread_.end - std::min(position, unread_.end));
    for (Index filled = 0; filled < wanted;) {
      const std::size_t count = retrying([&] {
        return pread(descriptor_, &target[filled], wanted - filled,
                     static_cast<off_t>(position + filled));
      });
      if (count == 0) throw BadInput("the file shrank while it was being read");
      filled += count;
    }
    return wanted;
  }

  Range unread() const override { return unread_; }

  void claim(Index count) override {
    unread_.begin += count;
    on_progress_(unread_.begin, unread_.end);
  }

 private:
  int descriptor_;
  Range unread_;
  ProgressCallback on_progress_;
};

class Stream : public ByteSource {
 public:
  Stream(int descriptor, ProgressCallback on_progress)
      : descriptor_(descriptor), on_progress_(std::move(on_progress)) {
    // A larger pipe lets the writer run ahead while a chunk is being parsed.
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
  }
  ~Stream() override { close(descriptor_); }

  std::size_t read_some(std::span<char> target) override {
    // The library's caller may want to stop while the writer is stalled.
    pollfd input{descriptor_, POLLIN, 0};
    while (stop_.stop_possible() && poll(&input, 1, 50) == 0) stop_if_asked(stop_);
    const std::size_t count =
        retrying([&] { return ::read(descriptor_, target.data(), target.size()); });
    on_progress_(bytes_read_ += count, std::nullopt);
    return count;
  }

 private:
  int descriptor_;
  std::stop_token stop_ = own_stop_token();
  Index bytes_read_ = 0;
  ProgressCallback on_progress_;
};

}  // namespace

std::unique_ptr<ByteSource> open_file(const std::string& path, ProgressCallback on_progress) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw InputError(fmt::format("{}: cannot open: {}", path, system_error_text()));
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
    return std::make_unique<RegularFile>(descriptor, static_cast<Index>(status.st_size),
                                         std::move(on_progress));
  }
  return std::make_unique<Stream>(descriptor, std::move(on_progress));
}

}  // namespace spbench
