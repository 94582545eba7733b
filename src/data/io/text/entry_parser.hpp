#pragma once

#include <string>
#include <string_view>

#include "data/io/text/fast_lines.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/findings.hpp"
#include "data/io/text/header.hpp"

namespace spbench {

/// One stretch of a file, parsed. Its lines count from 1, and its indices are as written.
struct ParsedChunk {
  EntryBlock block;
  Index lines = 0;
  Index listed_entries = 0;  ///< Before symmetry adds to them.
  Findings findings;
};

/// One thread's parser. It throws BadInput with the line's number within the chunk.
class EntryParser {
 public:
  explicit EntryParser(const Header& header);

  ParsedChunk parse(const Chunk& chunk);

  /// By the slow path alone. The lines keep their own numbers.
  ParsedChunk parse_lines(const std::vector<Line>& lines);

 private:
  std::string_view respelt(std::string_view text);
  void start();
  ParsedChunk finish();
  FastRules fast_rules() const;

  void parse_line(std::string_view line);
  void check_width() const;
  Index parse_index(std::size_t mode);
  void parse_number(Index entry);

  const Header& header_;
  char fast_separator_ = ' ';
  std::size_t leading_empty_cells_ = 0;  ///< As on the first entry's line.
  std::size_t first_width_ = 0;
  std::string plain_text_;
  Fields fields_;
  Entries entries_;
  ParsedChunk parsed_;
};

}  // namespace spbench
