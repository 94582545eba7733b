#include "data/io/text/fields.hpp"

#include <algorithm>

#include "data/io/bad_input.hpp"
#include "data/io/text/line_reader.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

/// With the Ctrl-Z that DOS tools end a file with.
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a'; }
bool is_filler(char c) { return is_blank(c) || c == ',' || c == ';'; }

template <class Predicate>
std::string_view trim(std::string_view text, Predicate is_dropped) {
  while (!text.empty() && is_dropped(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_dropped(text.back())) text.remove_suffix(1);
  return text;
}

/// "#REF!", "#NAME?", "#N/A", "#NV" or "####" as a whole cell beside others, in any language.
bool is_spreadsheet_error(std::string_view line, std::size_t start) {
  constexpr std::string_view separators = ",;\t";
  const std::size_t end = std::min(line.find_first_of(separators, start), line.size());
  const std::string_view cell = line.substr(start, end - start);
  const bool is_among_cells = start > 0 ? separators.find(line[start - 1]) != std::string_view::npos
                                        : end + 1 < line.size() && is_digit(line[end + 1]);
  return is_among_cells && cell.find(' ') == std::string_view::npos &&
         (cell.ends_with('!') || cell.ends_with('?') || cell.starts_with("###") ||
          cell.starts_with("#N/") || cell == "#NV");
}

/// "50%", "1.#INF", "1//2" and "#N/A" are faulty cells, which must not pass as comments.
bool starts_comment(std::string_view line, std::size_t i) {
  const std::string_view rest = line.substr(i);
  const std::size_t mark = rest.starts_with("//") ? 2 : 1;
  if (mark == 1 && rest[0] != '#' && rest[0] != '%') return false;
  if (i == 0 || is_filler(line[i - 1]) || line[i - 1] == '"') {
    return rest[0] != '#' || !is_spreadsheet_error(line, i);
  }
  return rest[0] != '%' && is_digit(line[i - 1]) && !(mark < rest.size() && is_digit(rest[mark]));
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (!starts_comment(line, i)) continue;
    line = line.substr(0, i);
    // A spreadsheet quotes a comment that has a comma in it.
    if (line.ends_with('"') && std::ranges::count(line, '"') % 2 == 1) line.remove_suffix(1);
    break;
  }
  return line;
}

char separator_of(std::string_view line) {
  bool quoted = false;
  bool has_comma = false;
  bool has_bare_blank = false;
  char last_visible = ',';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (!quoted) {
      if (c == ';') return ';';
      has_comma = has_comma || c == ',';
      has_bare_blank =
          has_bare_blank || (!is_filler(c) && last_visible != ',' && is_blank(line[i - 1]));
    }
    quoted = quoted != (c == '"');
    if (!is_blank(c)) last_visible = c;
  }
  return has_comma && !has_bare_blank ? ',' : ' ';
}

std::string_view unquote(std::string_view cell) {
  cell = trim(cell, is_blank);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  return trim(cell.substr(1, cell.size() - 2), is_blank);
}

}  // namespace

std::string_view trim_line(std::string_view line) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return trim(line, is_blank);
}

void split_fields(std::string_view line, Fields& fields) {
  if (line.size() - (line.ends_with('\r') ? 1 : 0) > longest_line) {
    throw BadInput("the line is longer than 1 MiB");
  }
  line = trim_line(line);
  if (line.find('\r') != std::string_view::npos)
    throw BadInput("the file mixes CR and LF as line ends");
  const std::string_view margin =
      line.substr(0, std::min(line.find_first_not_of(",; \t"), line.size()));
  fields.leading_empty_cells =
      margin.size() - static_cast<std::size_t>(std::ranges::count_if(margin, is_blank));
  line = trim(without_comment(line), is_filler);
  fields.cells.clear();
  fields.separator = separator_of(line);

  const bool by_blanks = fields.separator == ' ';
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      quoted = quoted != (line[i] == '"');
      if (quoted || !(by_blanks ? is_blank(line[i]) : line[i] == fields.separator)) continue;
    }
    const std::string_view cell = unquote(line.substr(start, i - start));
    if (!cell.empty() || (!by_blanks && !fields.empty())) fields.cells.push_back(cell);
    start = i + 1;
  }
  while (!fields.empty() && fields.cells.back().empty()) fields.cells.pop_back();
}

}  // namespace spbench
