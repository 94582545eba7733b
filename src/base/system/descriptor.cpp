#include "base/system/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string Descriptor::read_to_end() const {
  std::string text;
  std::array<char, 1 << 16> buffer{};
  for (;;) {
    errno = 0;
    const ssize_t count = read(number_, buffer.data(), buffer.size());
    if (count > 0) {
      text.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return text;
    }
  }
}

bool write_all(int descriptor, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string cannot_write(const std::string& path) {
  return fmt::format("{}: cannot write: {}", path, system_error_text());
}

std::string read_whole_file(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text = file.get() >= 0 ? file.read_to_end() : "";
  if (errno != 0) throw InputError(fmt::format("{}: cannot read: {}", path, system_error_text()));
  return text;
}

}  // namespace spbench
