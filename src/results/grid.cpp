#include "results/grid.hpp"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace spbench {

std::string Grid::as_text(bool colour) const {
  std::vector<Row> lines(1);
  for (const Column& column : columns) lines.front().cells.push_back(column.heading);
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(columns.size());
  for (Row& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      line.cells[i] = printable(line.cells[i]);
      widths[i] = std::max(widths[i], characters_of(line.cells[i]).size());
    }
  }

  const auto mark =
      highlight == Highlight::good ? fmt::terminal_color::green : fmt::terminal_color::red;
  std::string text;
  for (const Row& line : lines) {
    std::string padded;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string padding(widths[i] - characters_of(line.cells[i]).size(), ' ');
      padded += "  ";
      padded += columns[i].align == Align::left ? line.cells[i] + padding : padding + line.cells[i];
    }
    padded.erase(padded.find_last_not_of(' ') + 1);
    if (colour && line.highlighted) padded = fmt::format(fg(mark), "{}", padded);
    text += padded + '\n';
  }
  return text;
}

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
