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

/// "-" is standard input. Throws InputError.
std::string read_whole_file(const std::string& path);

}  // namespace spbench
