#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "base/wrapping.hpp"

namespace spbench {

/// Rows of text under headings, for a terminal or for Markdown.
struct Grid {
  enum class Align { left, right };
  enum class Highlight { good, bad };
  struct Column {
    std::string heading;
    Align align = Align::right;
    bool is_secondary = false;  ///< It moves to a second table if the terminal is narrow.
  };
  struct Row {
    std::vector<std::string> cells;
    bool highlighted = false;
  };

  std::vector<Column> columns;
  std::vector<Row> rows;
  Highlight highlight = Highlight::good;

  std::size_t key_columns = 1;  ///< They name a row, so a second table repeats them.

  /// Text on the left wraps if it must, and numbers never do. Nothing is left out.
  std::string as_text(TextStyle style) const;
  std::string as_markdown() const;
};

std::string escape_markdown(std::string_view text);

}  // namespace spbench
