#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spbench::report {

/// Fit for the text and the quoted attributes of HTML and SVG.
std::string escape(std::string_view text);

/// `markup` is not escaped.
std::string element(std::string_view tag, std::string_view markup, std::string_view css_class = "");

struct Cell {
  std::string text;
  std::string css_class{};
};

/// A heading's class is its whole column's too.
std::string table(const std::vector<Cell>& headings, const std::vector<std::vector<Cell>>& rows);

std::string folded(std::string_view summary_markup, std::string_view markup, bool is_open = false);

}  // namespace spbench::report
