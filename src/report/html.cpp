#include "report/html.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace spbench::report {

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string element(std::string_view tag, std::string_view markup, std::string_view css_class) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     css_class.empty() ? "" : fmt::format(" class=\"{}\"", css_class), markup);
}

std::string table(const std::vector<Cell>& headings, const std::vector<std::vector<Cell>>& rows) {
  std::string head;
  for (const Cell& heading : headings)
    head += element("th", escape(heading.text), heading.css_class);
  std::string body;
  for (const std::vector<Cell>& row : rows) {
    std::string cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      cells +=
          element("td", escape(row[i].text),
                  headings[i].css_class + (row[i].css_class.empty() ? "" : ' ' + row[i].css_class));
    }
    body += element("tr", cells) + '\n';
  }
  return element("div",
                 element("table", element("thead", element("tr", head)) + element("tbody", body)),
                 "scroll");
}

std::string folded(std::string_view summary_markup, std::string_view markup, bool is_open) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "",
                     summary_markup, markup);
}

}  // namespace spbench::report
