// For text in which a line's position gives it its meaning, as line i lists the neighbours of
// vertex i. Counting lines is quick, so one thread counts, and then all threads parse.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/system/parallel.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/line_reader.hpp"

namespace spbench {

/// The lines of one chunk.
struct PlacedLines {
  std::string_view text;  ///< Padded as a Chunk's is.
  Index lines_before = 0;
  Index records_before = 0;  ///< Of the lines since the header, those that are no comments.

  static bool is_comment(std::string_view line) {
    return line.starts_with('%') || line.starts_with('#');
  }

  /// Calls `body(line, record, line_number)` on each line that is no comment, and blames that line
  /// for a BadInput.
  template <class Body>
  void for_each(Body body) const {
    Index number = lines_before;
    Index record = records_before;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(line.size() + 1);
      ++number;
      if (!is_comment(line)) at_line(number, [&] { body(line, record++, number); });
    }
  }
};

/// Gives `parse` the rest of the text, a chunk at a time and on several threads, and gives `take`
/// the results in the order of the file. Returns the number of records.
template <class Piece>
Index parse_placed_lines(LineReader& lines, std::size_t chunk_bytes,
                         const std::function<Piece(const PlacedLines&)>& parse,
                         const std::function<void(Piece&)>& take) {
  std::vector<Chunk> chunks(4 * static_cast<std::size_t>(worker_count()));
  PlacedLines next{{}, lines.lines_read(), 0};
  for (bool has_more = true; has_more;) {
    std::vector<PlacedLines> round;
    for (Chunk& chunk : chunks) {
      has_more = lines.claim(chunk, chunk_bytes);
      if (!has_more) break;
      lines.fetch(chunk);
      next.text = chunk.text();
      round.push_back(next);
      for (std::string_view rest = next.text; !rest.empty(); ++next.lines_before) {
        next.records_before += PlacedLines::is_comment(rest) ? 0U : 1U;
        rest.remove_prefix(rest.find('\n') + 1);
      }
    }
    std::vector<Piece> pieces(round.size());
    parallel_for(round.size(), [&](Index i) { pieces[i] = parse(round[i]); });
    for (Piece& piece : pieces) take(piece);
  }
  return next.records_before;
}

}  // namespace spbench
