// The plain, slow reading of one line, which defines what every spelling means.
#pragma once

#include <string_view>
#include <vector>

namespace spbench {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

struct Fields {
  std::vector<std::string_view> cells;  ///< Without quotes, and without empty ones at the ends.
  char separator = ' ';                 ///< A space stands for any run of blanks.

  std::size_t leading_empty_cells = 0;

  std::size_t size() const { return cells.size(); }
  bool empty() const { return cells.empty(); }
  std::string_view operator[](std::size_t i) const { return cells[i]; }
};

/// Drops a byte-order mark and the blanks at both ends.
std::string_view trim_line(std::string_view line);

/// For a long list of numbers: takes the next one from the front of `text`, past any blanks,
/// commas, semicolons and quotes. It is empty at the end, and at a comment, which stays in `text`.
inline std::string_view take_word(std::string_view& text) {
  const auto separates = [](char c) {
    return c < '0' ? (c >= '\t' && c <= '\r') || c == ' ' || c == ',' || c == '"' || c == '\x1a'
                   : c == ';';
  };
  std::size_t start = 0;
  while (start < text.size() && separates(text[start])) ++start;
  text.remove_prefix(start);
  if (text.starts_with('%') || text.starts_with("# ")) return {};
  std::size_t end = 0;
  while (end < text.size() && !separates(text[end])) ++end;
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

/// Leaves `fields` empty for a comment, a blank line or a row of empty cells. Semicolons separate
/// if there are any; else commas, unless blanks alone separate some fields; else blanks.
/// Throws BadInput if the line is too long.
void split_fields(std::string_view line, Fields& fields);

}  // namespace spbench
