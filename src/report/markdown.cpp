#include "report/markdown.hpp"

#include <fmt/format.h>

#include <cctype>

#include "report/text_layout.hpp"
#include "results/grid.hpp"

namespace spbench::report {
namespace {

using FigureFolder = std::optional<std::filesystem::path>;

std::string markdown_text(const std::string& text) { return escape_markdown(displayable(text)); }

std::string markdown_cell(const Cell& cell) {
  const bool is_bold =
      cell.tone == Tone::strong || cell.tone == Tone::alert || cell.tone == Tone::best;
  return fmt::format("{0}{1}{0}", is_bold && !cell.text.empty() ? "**" : "",
                     markdown_text(cell.text));
}

std::string markdown_paragraphs(const std::vector<Cell>& paragraphs) {
  std::string text;
  for (const Cell& paragraph : paragraphs) text += markdown_cell(paragraph) + "\n\n";
  return text;
}

std::string markdown_row(const std::vector<Cell>& row) {
  std::string text = "|";
  for (const Cell& cell : row) text += ' ' + markdown_cell(cell) + " |";
  return text + '\n';
}

std::string markdown_table(const Table& table) {
  std::vector<Cell> headings;
  std::string rule = "|";
  for (const auto& [heading, kind] : table.columns) {
    headings.push_back({heading});
    rule += kind == Table::Kind::number ? " ---: |" : " --- |";
  }
  std::string text = markdown_row(headings) + rule + '\n';
  for (const std::vector<Cell>& row : table.rows) text += markdown_row(row);
  if (!table.total.empty()) text += markdown_row(table.total);
  return text + '\n' +
         (table.full_caption().empty() ? "" : markdown_paragraphs({{table.full_caption()}}));
}

std::string as_link(const std::filesystem::path& path) {
  std::string link;
  for (const char c : path.lexically_normal().string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("-./_").find(c) != std::string_view::npos;
    link += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return link;
}

std::string markdown_section(const Section& section, std::size_t level,
                             const FigureFolder& folder) {
  std::string body = markdown_paragraphs(section.paragraphs);
  for (const Table& table : section.tables) body += markdown_table(table);
  for (const Figure& figure : section.figures) {
    if (!folder) break;
    body += fmt::format("![{0}]({1})\n\n**{0}.** {2}\n\n", markdown_text(figure.title),
                        as_link(*folder / (figure.name + ".svg")), markdown_text(figure.caption));
  }
  for (const Section& inner : section.subsections)
    body += markdown_section(inner, level + 1, folder);
  if (body.empty()) return {};
  return fmt::format("{} {}\n\n{}", std::string(level, '#'), markdown_text(section.title), body);
}

}  // namespace

std::string as_markdown(const Document& document, const FigureFolder& figure_folder) {
  std::string text = fmt::format("# {}\n\n{}", markdown_text(document.title),
                                 markdown_paragraphs(document.paragraphs));
  for (const Chapter& chapter : document.chapters) {
    text += fmt::format("## {}\n\n", markdown_text(chapter.title));
    for (const auto& [comparison, pick, lines] : chapter.answers) {
      text += markdown_cell({comparison + ": " + pick, Tone::strong}) + "\n\n";
      for (const std::string& line : lines) text += "- " + markdown_text(line) + '\n';
      text += '\n';
    }
    for (const Section& section : chapter.sections)
      text += markdown_section(section, 3, figure_folder);
  }
  text += markdown_section(document.tensors, 2, figure_folder);
  text.pop_back();
  return text;
}

}  // namespace spbench::report
