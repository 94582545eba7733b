#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/index.hpp"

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

/// Bytes that several threads can also read at once, each at its own position.
class SeekableSource : public ByteSource {
 public:
  /// Falls short of filling `target` only at the end.
  virtual std::size_t read_at(Index position, std::span<char> target) const = 0;

  /// The positions that have not been read or claimed yet.
  virtual Range unread() const = 0;
  /// Counts that many more bytes as read.
  virtual void claim(Index count) = 0;

  std::size_t read_some(std::span<char> target) final;
};

class MemorySource : public SeekableSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read_at(Index position, std::span<char> target) const override;
  Range unread() const override { return {position_, bytes_.size()}; }
  void claim(Index count) override { position_ += count; }

 private:
  std::string_view bytes_;
  Index position_ = 0;
};

/// Lets a reader look ahead. Large reads bypass the buffer.
class PeekableSource : public ByteSource {
 public:
  explicit PeekableSource(ByteSource& source) : source_(source) {}

  /// The next `count` bytes or more; fewer only at the end. Valid until the next peek or read.
  std::string_view peek(std::size_t count);
  void skip(std::size_t count) { start_ += count; }

  std::size_t read_some(std::span<char> target) override;

  /// The source beneath, if it can seek. It is ahead of this one by `buffered` bytes.
  SeekableSource* seekable() const { return dynamic_cast<SeekableSource*>(&source_); }
  std::size_t buffered() const { return end_ - start_; }

 private:
  ByteSource& source_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
};

}  // namespace spbench
