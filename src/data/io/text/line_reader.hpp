#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/io/bytes/byte_source.hpp"

namespace spbench {

inline constexpr std::size_t longest_line = std::size_t{1} << 20;

struct Line {
  Index number = 0;
  std::string text;
};

/// Whole lines, each ending in a newline, and then `padding` bytes that a parser may read.
class Chunk {
 public:
  static constexpr std::size_t padding = 64;

  std::string_view text() const { return {storage_.data() + start_, size_ - start_}; }

 private:
  friend class LineReader;

  std::span<char> room_for(std::size_t count);

  std::vector<char> storage_;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
  Range claimed_;  ///< In a seekable source: the chunk has the lines that start here.
};

/// Cuts text into lines for a header, and after that into chunks for the parsers. A line past
/// `longest` comes out cut, though still too long, and ends the text.
class LineReader {
 public:
  explicit LineReader(PeekableSource& source, std::size_t longest = longest_line);

  std::optional<Line> next_line();
  Index lines_read() const { return lines_read_; }

  /// Leaves of the rest only the lines that start in one of so many equal ranges of bytes. Returns
  /// false, and leaves all, if the source cannot seek.
  bool keep_share(Index part, Index parts);

  /// Assigns the next `size` bytes or so to the chunk, or returns false at the end. Threads must
  /// take turns at this.
  bool claim(Chunk& chunk, std::size_t size);

  /// Makes a claimed chunk's text ready. Threads may do this at once, and where the source can
  /// seek, this is what reads.
  void fetch(Chunk& chunk) const;

 private:
  Range& unclaimed(const SeekableSource& file);
  bool read_in_turn(Chunk& chunk, std::size_t size);
  void append(Chunk& chunk, std::size_t count) const;

  PeekableSource& source_;
  std::size_t hopeless_length_;  ///< It leaves room for the CR of a CRLF.
  std::optional<Range> unclaimed_;
  char newline_ = '\n';
  std::string carry_;  ///< The start of the line that the last chunk left unfinished.
  Index lines_read_ = 0;
  bool finished_ = false;
};

}  // namespace spbench
