#include "data/io/text/titles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

bool is_cell_separator(char c) { return c == ',' || c == ';' || c == '\t'; }

bool names_values(const std::string& name) {
  return lowercase(name) == "value" || lowercase(name) == "values";
}

bool names_targets(const std::string& name) {
  const std::string word = lowercase(name);
  return word == "target" || word == "to" || word == "dst" || word == "tonodeid";
}

/// As against a sentence with commas.
bool names_columns(const Row& title) {
  return title.width() > 2 && std::ranges::any_of(title.line.text, is_cell_separator) &&
         title.line.text.find(", ") == std::string::npos;
}

bool has_unnamed_first_column(const Row& title, std::size_t entry_width) {
  std::string_view text = title.line.text;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return title.width() > 1 && title.width() + 1 == entry_width &&
         (text.find_first_of(",;\t") == 0 || text.starts_with("\"\""));
}

void check_column_names(const Row& names, const Row& first_entry, std::size_t entry_width) {
  if (has_unnamed_first_column(names, entry_width)) {
    throw BadInput(
        "the first column has no name, so it may hold row numbers and not a mode; "
        "name it, or save without it (index=False in pandas, row.names=FALSE in R)",
        names.line.number);
  }
  if (!names_columns(names)) return;
  if (entry_width < names.width() && count_cells(first_entry.line) >= names.width()) {
    throw BadInput(
        fmt::format("the cell in the column {} is empty", excerpt(names.cells[entry_width])),
        first_entry.line.number);
  }
  if (std::any_of(names.cells.begin(), names.cells.end() - 1, names_values)) {
    throw BadInput("the column of values must be the last", names.line.number);
  }
}

Remark judge_title(const Row& title, bool is_last, std::size_t entry_width) {
  const Index line = title.line.number;
  const std::string text = excerpt(trim_line(title.line.text));
  if (is_last && names_columns(title) && title.width() != entry_width) {
    return {Remark::Kind::warning,
            fmt::format("{} names {} columns, but the entries fill {}; look for a missing column "
                        "or unquoted decimal commas",
                        text, title.width(), entry_width),
            line};
  }
  if (is_last && title.width() == entry_width && names_targets(title.cells.front())) {
    return {Remark::Kind::warning,
            fmt::format("the first column of {} gives the rows, though it is named like the edges' "
                        "targets{}",
                        text, for_command_line("; --transpose-a swaps rows and columns")),
            line};
  }
  if (title.width() != entry_width || !is_number(title.cells.back())) {
    return {Remark::Kind::note, fmt::format("skipped {} as a title", text), line};
  }
  if (entry_width > 2 && std::all_of(title.cells.begin() + 1, title.cells.end(), is_number)) {
    throw BadInput(
        fmt::format("the index {} is not a number; {}", excerpt(title.cells[0]), table_advice),
        line);
  }
  return {Remark::Kind::warning,
          fmt::format("skipped {} as a title, though it may be a damaged entry", text), line};
}

}  // namespace

std::size_t count_cells(const Line& line) {
  return 1 + static_cast<std::size_t>(std::ranges::count_if(line.text, is_cell_separator));
}

bool has_value_column(const std::vector<Row>& titles) {
  return !titles.empty() && names_values(titles.back().cells.back());
}

std::vector<Remark> account_for_titles(const std::vector<Row>& titles, const Row* first_entry,
                                       std::size_t entry_width) {
  if (!titles.empty() && first_entry != nullptr)
    check_column_names(titles.back(), *first_entry, entry_width);
  std::vector<Remark> remarks;
  for (const Row& title : titles)
    remarks.push_back(judge_title(title, &title == &titles.back(), entry_width));
  return remarks;
}

}  // namespace spbench
