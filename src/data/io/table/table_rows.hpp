// The parser of CSV and its kin, for tables of events and for saved results.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "data/io/bad_input.hpp"
#include "data/io/bytes/byte_source.hpp"
#include "data/io/text/line_reader.hpp"

namespace spbench {

struct TableRow {
  std::span<const std::string_view> cells;  ///< Without their quotes and the blanks around them.
  Index line = 0;                           ///< Where the row starts, from 1.
};

/// The text ends inside a quoted cell.
class UnclosedQuote : public BadInput {
 public:
  using BadInput::BadInput;
};

/// Visits each row that is not a blank line, until `visit` returns false. With commas or
/// semicolons, quotes follow the rules of CSV. With other separators, some programs quote cells and
/// others never do, so a quote is plain text unless it encloses a whole cell. Throws BadInput.
void for_each_table_row(ByteSource& source, char separator,
                        const std::function<bool(const TableRow&)>& visit,
                        std::size_t longest_row = longest_line);

}  // namespace spbench
