#pragma once

#include <string>

namespace spbench {

/// Owns an open file, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }

  /// Leaves `errno` 0 if it reached the end.
  std::string read_to_end() const;

 private:
  int number_;
};

/// Returns false, with `errno` set, if not all could be written. A signal handler may call it.
bool write_all(int descriptor, std::string_view bytes) noexcept;

/// The message for a failed write, from `errno`.
std::string cannot_write(const std::string& path);

/// "-" is standard input. Throws InputError.
std::string read_whole_file(const std::string& path);

}  // namespace spbench
