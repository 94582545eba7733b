#include "base/system/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "spbench/error.hpp"

namespace spbench {

std::unique_ptr<Descriptor> open_locked(const std::string& path,
                                        const std::function<void()>& on_busy) {
  for (;;) {
    auto file = std::make_unique<Descriptor>(
        open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE));
    if (file->get() < 0) throw ResourceError(cannot_write(path));
    if (flock(file->get(), LOCK_EX | LOCK_NB) != 0) {
      // Lustre is often mounted without locks, and must still be usable.
      if (errno != EWOULDBLOCK) return file;
      on_busy();
      if (flock(file->get(), LOCK_EX) != 0) continue;
    }
    struct stat held {};
    struct stat named {};
    if (fstat(file->get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino)
      return file;
  }
}

bool is_stream_path(const std::string& output) {
  std::error_code ignored;
  return output == "-" || output == "/dev/stdout" ||
         (std::filesystem::exists(output, ignored) &&
          !std::filesystem::is_regular_file(output, ignored));
}

OutputClaim::OutputClaim(const std::string& output) {
  if (is_stream_path(output)) return;
  // Saving replaces the output's own file, which would shed a lock on it.
  std::error_code ignored;
  std::filesystem::path lock = std::filesystem::weakly_canonical(output, ignored);
  if (lock.empty()) lock = output;
  constexpr std::size_t longest_name_kept = 240;
  path_ =
      lock.replace_filename('.' + lock.filename().string().substr(0, longest_name_kept) + ".lock");
  if (access((lock.parent_path() / ".").c_str(), W_OK) != 0) throw InputError(cannot_write(output));
  const auto refuse = [&] {
    throw InputError(
        output + ": another run is writing it; wait for it, or give this one an output of its own");
  };
  lock_ = open_locked(path_, refuse);
}

OutputClaim::~OutputClaim() {
  if (lock_) unlink(path_.c_str());
}

}  // namespace spbench
