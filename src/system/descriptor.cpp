#include "system/descriptor.hpp"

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

std::string read_whole_file(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text = file.get() >= 0 ? file.read_to_end() : "";
  if (errno != 0) throw InputError(fmt::format("{}: cannot read: {}", path, system_error_text()));
  return text;
}

}  // namespace spbench
