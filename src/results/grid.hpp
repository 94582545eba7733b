#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spbench {

/// Rows of text under headings, for a terminal or for Markdown.
struct Grid {
  enum class Align { left, right };
  enum class Highlight { good, bad };
  struct Column {
    std::string heading;
    Align align = Align::right;
  };
  struct Row {
    std::vector<std::string> cells;
    bool highlighted = false;
  };

  std::vector<Column> columns;
  std::vector<Row> rows;
  Highlight highlight = Highlight::good;

  std::string as_text(bool colour) const;
  std::string as_markdown() const;
};

std::string escape_markdown(std::string_view text);

}  // namespace spbench
