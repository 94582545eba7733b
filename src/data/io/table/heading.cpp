#include "data/io/table/heading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/table/table_rows.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

constexpr Index last_heading_line = 64;

std::vector<std::size_t> positions_of(const std::vector<std::string>& names,
                                      const std::string& name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> in_any_case;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) exact.push_back(i);
    if (lowercase(names[i]) == lowercase(name)) in_any_case.push_back(i);
  }
  return exact.empty() ? in_any_case : exact;
}

/// The greater is the likelier heading. A row with none of the names serves the error message.
std::pair<std::size_t, std::size_t> rate(const TableHeading& heading,
                                         const std::vector<std::string>& wanted) {
  std::size_t found = 0;
  for (const std::string& name : wanted)
    found += positions_of(heading.names, name).empty() ? 0U : 1U;
  // A sentence of title splits into many words, and may hold the names too.
  const bool is_prose = heading.separator == ' ' && heading.names.size() > 1;
  return {found, is_prose ? 1 : heading.names.size()};
}

}  // namespace

bool TableHeading::has(const std::string& name) const { return !positions_of(names, name).empty(); }

std::size_t TableHeading::position_of(const std::string& name) const {
  const std::vector<std::size_t> positions = positions_of(names, name);
  if (positions.size() == 1) return positions.front();
  if (!positions.empty())
    throw BadInput(fmt::format("several columns are named {}", excerpt(name)), line);
  std::vector<std::string> quoted;
  for (const std::string& other : names) quoted.push_back(excerpt(other));
  throw BadInput(fmt::format("no column is named {}; this row names {}", excerpt(name),
                             fmt::join(quoted, ", ")),
                 line);
}

TableHeading find_heading(std::string_view head, const std::vector<std::string>& wanted) {
  TableHeading best;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    MemorySource source(head);
    try {
      for_each_table_row(source, separator, [&](const TableRow& row) {
        TableHeading heading{separator, row.line, {row.cells.begin(), row.cells.end()}};
        while (!heading.names.empty() && heading.names.back().empty()) heading.names.pop_back();
        // numpy.savetxt writes the heading as a comment.
        if (!heading.names.empty() && heading.names[0].starts_with("# ") &&
            positions_of(wanted, heading.names[0]).empty())
          heading.names[0].erase(0, 2);
        // Numbers can be the names, as pandas writes them, but further down they are data.
        if (row.line > 1 && std::ranges::all_of(heading.names, is_number))
          return row.line < last_heading_line;
        const auto rating = rate(heading, wanted);
        if (rating > rate(best, wanted)) best = std::move(heading);
        return rating.first < wanted.size() && row.line < last_heading_line;
      });
    } catch (const BadInput&) {
      // The quotes do not fit this separator, or the head ends within a cell.
      continue;
    }
  }
  if (best.names.empty()) throw BadInput("found no row that names the table's columns");
  return best;
}

}  // namespace spbench
