#include "data/io/bytes/byte_source.hpp"

#include <algorithm>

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

std::size_t SeekableSource::read_some(std::span<char> target) {
  const std::size_t count = read_at(unread().begin, target);
  claim(count);
  return count;
}

std::size_t MemorySource::read_at(Index position, std::span<char> target) const {
  return bytes_.copy(target.data(), target.size(), std::min<Index>(position, bytes_.size()));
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
