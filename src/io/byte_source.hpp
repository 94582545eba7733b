#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace spbench {

/// Bytes that can be read once, from start to end.
class ByteSource {
 public:
  ByteSource() = default;
  virtual ~ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  /// Reads at least one byte, or none at the end. Throws BadInput if the data is damaged.
  virtual std::size_t read_some(std::span<char> target) = 0;

  /// Falls short of filling `target` only at the end.
  std::size_t read(std::span<char> target);

  /// Reads to the end, which is where a checksum is verified.
  void drain();
};

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
  std::size_t read_some(std::span<char> target) override;

 private:
  std::string_view bytes_;
};

using ProgressCallback = std::function<void(Index bytes_read, std::optional<Index> total_bytes)>;

class FileSource : public ByteSource {
 public:
  /// "-" is standard input. Throws InputError if the file cannot be read.
  FileSource(const std::string& path, ProgressCallback on_progress);
  ~FileSource() override;

  std::size_t read_some(std::span<char> target) override;

  /// Empty for a pipe.
  std::optional<double> share_read() const;

 private:
  int descriptor_;
  Index bytes_read_ = 0;
  std::optional<Index> total_bytes_;
  ProgressCallback on_progress_;
};

/// Lets a reader look ahead. Large reads bypass the buffer.
class PeekableSource : public ByteSource {
 public:
  explicit PeekableSource(ByteSource& source) : source_(source) {}

  /// The next `count` bytes or more; fewer only at the end. Valid until the next peek or read.
  std::string_view peek(std::size_t count);
  void skip(std::size_t count) { start_ += count; }

  std::size_t read_some(std::span<char> target) override;

 private:
  ByteSource& source_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
};

}  // namespace spbench
