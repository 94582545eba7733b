#include "results/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace spbench {

std::string Grid::as_markdown() const {
  std::string text = "|";
  std::string rule = "|";
  for (const Column& column : columns) {
    text += fmt::format(" {} |", escape_markdown(column.heading));
    rule += column.align == Align::left ? " --- |" : " ---: |";
  }
  text += '\n' + rule + '\n';
  for (const Row& row : rows) {
    text += '|';
    for (const std::string& cell : row.cells) {
      const char* mark = row.highlighted && !cell.empty() ? "**" : "";
      text += fmt::format(" {0}{1}{0} |", mark, escape_markdown(cell));
    }
    text += '\n';
  }
  return text;
}

std::string escape_markdown(std::string_view text) {
  constexpr std::string_view special = "\\`*_[]<>|&#~!$@";
  std::string escaped;
  for (const char c : printable(text)) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace spbench
