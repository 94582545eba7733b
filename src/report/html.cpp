#include "report/html.hpp"

#include <fmt/format.h>

#include <array>

#include "base/embedded.hpp"
#include "report/svg.hpp"

namespace spbench::report {
namespace {

/// `markup` is not escaped.
std::string element(std::string_view tag, std::string_view markup,
                    std::string_view css_class = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     css_class.empty() ? "" : fmt::format(" class=\"{}\"", css_class), markup);
}

std::string class_of(Tone tone) {
  constexpr std::array names{"", "strong", "alert", "best", "close", "far"};
  return names.at(static_cast<std::size_t>(tone));
}

std::string class_of(Table::Kind kind) {
  constexpr std::array names{"", "number", "prose"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string html_paragraphs(const std::vector<Cell>& paragraphs) {
  std::string markup;
  for (const auto& [text, tone] : paragraphs)
    markup += element("p", escape_xml(text), tone == Tone::plain ? "aside" : class_of(tone)) + '\n';
  return markup;
}

std::string html_table(const Table& table) {
  std::string head;
  for (const auto& [heading, kind] : table.columns)
    head += element("th", escape_xml(heading), class_of(kind));
  const auto html_row = [&](const std::vector<Cell>& row) {
    std::string cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string tone = class_of(row[i].tone);
      cells += element("td", escape_xml(row[i].text),
                       class_of(table.columns[i].kind) + (tone.empty() ? "" : ' ' + tone));
    }
    return element("tr", cells) + '\n';
  };
  std::string body;
  for (const std::vector<Cell>& row : table.rows) body += html_row(row);
  const std::string foot = table.total.empty() ? "" : element("tfoot", html_row(table.total));
  const std::string parts = element("thead", element("tr", head)) + element("tbody", body) + foot;
  return element("div", element("table", parts), "scroll") +
         (table.full_caption().empty() ? "" : html_paragraphs({{table.full_caption()}}));
}

std::string html_figure(const Figure& figure) {
  return fmt::format("<figure data-name=\"{}\"><h4>{}</h4>{}<figcaption>{}</figcaption></figure>\n",
                     escape_xml(figure.name), escape_xml(figure.title),
                     svg_element(figure.drawing, figure.title), escape_xml(figure.caption));
}

/// Only a top-level section has an `id`.
std::string html_section(const Section& section, const std::string& id) {
  std::string body = html_paragraphs(section.paragraphs);
  for (const Table& table : section.tables) body += html_table(table);
  std::string figures;
  for (const Figure& figure : section.figures) figures += html_figure(figure);
  if (!figures.empty()) body += element("div", figures, "figures");
  for (const Section& inner : section.subsections) body += html_section(inner, "");
  const std::string title = escape_xml(section.title);
  return fmt::format("<details{}><summary>{}</summary>\n<div{}>{}</div></details>\n",
                     section.is_open ? " open" : "", id.empty() ? title : element("h3", title),
                     id.empty() ? "" : fmt::format(" id=\"{}\"", id), body);
}

std::string html_answer(const Answer& answer, const std::string& id) {
  std::string items;
  for (const std::string& line : answer.lines) items += element("li", escape_xml(line));
  return fmt::format("<article><a href=\"#{}\">{}</a>{}<ul>{}</ul></article>\n", id,
                     escape_xml(answer.comparison), element("p", escape_xml(answer.pick), "pick"),
                     items);
}

}  // namespace

std::string as_html(const Document& document) {
  std::string answers;
  std::string details;
  std::size_t number = 0;
  for (const Chapter& chapter : document.chapters) {
    std::string cards;
    details += element("h2", escape_xml(chapter.title));
    for (std::size_t i = 0; i < chapter.sections.size(); ++i) {
      const std::string id = fmt::format("w{}", ++number);
      if (i < chapter.answers.size()) cards += html_answer(chapter.answers[i], id);
      details += html_section(chapter.sections[i], id);
    }
    if (cards.empty()) continue;
    if (document.chapters.size() > 1) answers += element("p", escape_xml(chapter.title), "strong");
    answers += element("div", cards, "answers");
  }
  if (!document.tensors.tables.empty()) details += html_section(document.tensors, "tensors");
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>spbench report</title>
<link rel="icon" href="data:,">
<style>
{}</style>
</head>
<body>
<h1>{}</h1>
{}
{}
{}
<script>
{}</script>
</body>
</html>
)",
                     embedded_file("src/report/page.css"), escape_xml(document.title),
                     html_paragraphs(document.paragraphs), answers, details,
                     embedded_file("src/report/page.js"));
}

}  // namespace spbench::report
