#include "io/line_reader.hpp"

#include <algorithm>

namespace spbench {
namespace {

// Leaves room for the CR of a CRLF.
constexpr std::size_t hopeless_length = longest_line + 2;

}  // namespace

std::span<char> Chunk::room_for(std::size_t count) {
  storage_.resize(std::max(storage_.size(), size_ + count + padding));
  return std::span(storage_).subspan(size_, count);
}

LineReader::LineReader(PeekableSource& source) : source_(source) {
  // Excel's "CSV (Macintosh)" ends its lines with CR alone, save at times the last.
  constexpr std::size_t sample = 4096;
  const std::string_view head = source_.peek(sample).substr(0, sample);
  const std::size_t first_break = head.find_first_of("\r\n");
  if (first_break != std::string_view::npos) {
    const std::size_t after = head.find_first_not_of('\r', first_break);
    if (after != std::string_view::npos && head[after] != '\n') newline_ = '\r';
  }
}

std::optional<Line> LineReader::next_line() {
  for (std::size_t wanted = 1; !finished_;) {
    const std::string_view ahead = source_.peek(wanted);
    const std::size_t length = std::min(ahead.find(newline_), ahead.size());
    if (length < ahead.size() || ahead.size() < wanted || length > hopeless_length) {
      finished_ = length == ahead.size();
      if (ahead.empty()) break;
      source_.skip(finished_ ? length : length + 1);
      return Line{++lines_read_, std::string(ahead.substr(0, length))};
    }
    wanted = 2 * ahead.size();
  }
  return std::nullopt;
}

bool LineReader::next_chunk(Chunk& chunk, std::size_t size) {
  if (finished_) return false;
  chunk.size_ = 0;
  std::ranges::copy(carry_, chunk.room_for(carry_.size()).begin());
  chunk.size_ = carry_.size();
  while (!finished_) {
    const std::span<char> room = chunk.room_for(size);
    const std::span<char> fresh = room.first(source_.read(room));
    if (newline_ != '\n') std::ranges::replace(fresh, newline_, '\n');
    const std::size_t last_break = std::string_view(fresh.data(), fresh.size()).rfind('\n');
    if (last_break != std::string_view::npos) {
      carry_.assign(fresh.data() + last_break + 1, fresh.size() - last_break - 1);
      chunk.size_ += last_break + 1;
      return true;
    }
    chunk.size_ += fresh.size();
    finished_ = fresh.size() < size || chunk.size_ > hopeless_length;
  }
  if (chunk.size_ == 0) return false;
  chunk.room_for(1).front() = '\n';
  ++chunk.size_;
  return true;
}

}  // namespace spbench
