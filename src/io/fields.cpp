#include "io/fields.hpp"

#include <algorithm>
#include <array>

#include "io/bad_input.hpp"
#include "io/line_reader.hpp"

namespace spbench {
namespace {

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_filler(char c) { return is_blank(c) || c == ',' || c == ';'; }

template <class Predicate>
std::string_view trim(std::string_view text, Predicate is_dropped) {
  while (!text.empty() && is_dropped(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_dropped(text.back())) text.remove_suffix(1);
  return text;
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array<std::string_view, 7> errors{"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                                   "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(errors, [&](auto error) { return text.starts_with(error); });
}

/// "50%" and "#N/A" are faulty cells, which must not pass as comments.
std::string_view without_comment(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool starts_cell = i == 0 || is_filler(line[i - 1]) || line[i - 1] == '"';
    const std::string_view rest = line.substr(i);
    if ((rest[0] == '#' && !is_spreadsheet_error(rest)) || (rest[0] == '%' && starts_cell) ||
        rest.starts_with("//")) {
      line = line.substr(0, i);
      // A spreadsheet quotes a comment that has a comma in it.
      if (line.ends_with('"') && std::ranges::count(line, '"') % 2 == 1) line.remove_suffix(1);
      break;
    }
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
  line = trim(without_comment(trim_line(line)), is_filler);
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
