#include "data/io/text/line_reader.hpp"

#include <algorithm>

namespace spbench {

std::span<char> Chunk::room_for(std::size_t count) {
  storage_.resize(std::max(storage_.size(), size_ + count + padding));
  return std::span(storage_).subspan(size_, count);
}

LineReader::LineReader(PeekableSource& source, std::size_t longest)
    : source_(source), hopeless_length_(longest + 2) {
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
    if (length < ahead.size() || ahead.size() < wanted || length > hopeless_length_) {
      finished_ = length == ahead.size();
      if (ahead.empty()) break;
      source_.skip(finished_ ? length : length + 1);
      return Line{++lines_read_, std::string(ahead.substr(0, length))};
    }
    wanted = 2 * ahead.size();
  }
  return std::nullopt;
}

Range& LineReader::unclaimed(const SeekableSource& file) {
  if (!unclaimed_) unclaimed_ = {file.unread().begin - source_.buffered(), file.unread().end};
  return *unclaimed_;
}

bool LineReader::keep_share(Index part, Index parts) {
  const SeekableSource* file = source_.seekable();
  if (file == nullptr) return false;
  Range& rest = unclaimed(*file);
  const Range own = share(rest.size(), part, parts);
  rest = {rest.begin + own.begin, rest.begin + own.end};
  return true;
}

bool LineReader::claim(Chunk& chunk, std::size_t size) {
  if (finished_) return false;
  chunk.start_ = chunk.size_ = 0;
  SeekableSource* file = source_.seekable();
  if (file == nullptr) return read_in_turn(chunk, size);

  Range& rest = unclaimed(*file);
  chunk.claimed_ = {rest.begin, std::min<Index>(rest.begin + size, rest.end)};
  rest.begin = chunk.claimed_.end;
  if (const Index read = file->unread().begin; rest.begin > read) file->claim(rest.begin - read);
  return chunk.claimed_.size() > 0;
}

void LineReader::fetch(Chunk& chunk) const {
  const SeekableSource* file = source_.seekable();
  if (file == nullptr) return;
  // The byte before the claim tells whether a line starts with it. The header came first.
  const Index origin = chunk.claimed_.begin - 1;
  const Index claimed = chunk.claimed_.size();
  const auto read_more = [&](std::size_t count) {
    const std::size_t got = file->read_at(origin + chunk.size_, chunk.room_for(count));
    append(chunk, got);
    return got > 0;
  };
  constexpr std::size_t usual_overhang = 256;
  read_more(claimed + usual_overhang);
  const std::size_t first_break = chunk.text().find('\n');
  if (first_break >= claimed) {
    chunk.size_ = 0;
    return;
  }
  std::size_t last_break = 0;
  while ((last_break = chunk.text().find('\n', claimed)) == std::string_view::npos) {
    if (chunk.size_ > claimed + hopeless_length_ || !read_more(chunk.size_)) {
      chunk.room_for(1).front() = '\n';
      last_break = chunk.size_;
      break;
    }
  }
  chunk.start_ = first_break + 1;
  chunk.size_ = last_break + 1;
}

bool LineReader::read_in_turn(Chunk& chunk, std::size_t size) {
  std::ranges::copy(carry_, chunk.room_for(carry_.size()).begin());
  chunk.size_ = carry_.size();
  while (!finished_) {
    const std::size_t before = chunk.size_;
    append(chunk, source_.read(chunk.room_for(size)));
    const std::string_view fresh = chunk.text().substr(before);
    if (const std::size_t last_break = fresh.rfind('\n'); last_break != std::string_view::npos) {
      carry_ = fresh.substr(last_break + 1);
      chunk.size_ = before + last_break + 1;
      return true;
    }
    finished_ = fresh.size() < size || chunk.size_ > hopeless_length_;
  }
  if (chunk.size_ == 0) return false;
  chunk.room_for(1).front() = '\n';
  ++chunk.size_;
  return true;
}

/// Takes in the `count` bytes that were just read into the chunk's room.
void LineReader::append(Chunk& chunk, std::size_t count) const {
  if (newline_ != '\n') std::ranges::replace(chunk.room_for(count), newline_, '\n');
  chunk.size_ += count;
}

}  // namespace spbench
