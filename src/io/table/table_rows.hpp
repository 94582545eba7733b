#pragma once

#include <functional>

#include "io/table/csv_rows.hpp"

namespace spbench {

/// Visits each row that is not a blank line, until `visit` returns false. With commas or
/// semicolons, quotes follow the rules of CSV. With other separators, some programs quote cells and
/// others never do, so a quote is plain text unless it encloses a whole cell. Throws BadInput.
void for_each_table_row(ByteSource& source, char separator,
                        const std::function<bool(const TableRow&)>& visit);

}  // namespace spbench
