#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/io/bytes/byte_source.hpp"

struct archive;

namespace spbench {

/// A wrapper that libarchive opens.
struct Container {
  std::string_view name;
  bool has_members;  ///< Or else it is one compressed stream.
  int (*enable)(archive*);
};

/// The container that a stream starting with `head` is, if any. `head` should hold 512 bytes.
std::optional<Container> recognize_container(std::string_view head);

/// The content of the current member. A compressed stream has one member.
class ArchiveSource : public ByteSource {
 public:
  ArchiveSource(PeekableSource& packed, const Container& container);

  /// Moves on to the next regular file and returns its path, or nothing at the end.
  std::optional<std::string> next_member();

  std::size_t read_some(std::span<char> target) override;

 private:
  [[noreturn]] void fail();

  PeekableSource& packed_;
  Container container_;
  Index bytes_supplied_ = 0;
  std::exception_ptr failure_;  ///< Carries an exception past libarchive's C frames, and keeps it.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace spbench
