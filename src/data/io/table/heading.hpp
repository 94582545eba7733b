#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/index.hpp"

namespace spbench {

/// The row of a table that names its columns.
struct TableHeading {
  char separator = ',';
  Index line = 0;
  std::vector<std::string> names;  ///< Without the empty ones at the end.

  bool has(const std::string& name) const;
  /// Ignores the case of letters unless that leaves a choice. Throws BadInput unless exactly one
  /// column has the name.
  std::size_t position_of(const std::string& name) const;
};

/// Finds the row and the separator that show the most of the `wanted` names, so that titles may
/// stand above the heading. `head` is the start of the table. Throws BadInput if it has no row.
TableHeading find_heading(std::string_view head, const std::vector<std::string>& wanted);

}  // namespace spbench
