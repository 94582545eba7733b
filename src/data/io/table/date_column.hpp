#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/io/table/dates.hpp"
#include "data/io/table/key_column.hpp"

namespace spbench {

/// For each key of a column. A key that is no date, such as "n/a", has none.
using Moments = std::vector<std::optional<Moment>>;

/// The column by the first of the formats that fits most of its keys.
std::optional<Moments> read_formatted_dates(const KeyColumn& column,
                                            const std::vector<std::string>& formats);

/// Each way of reading the column as dates that its keys leave open. There is none unless most keys
/// are dates. Throws BadInput if some must be day-first and others month-first.
std::vector<Moments> read_dates(const KeyColumn& column);

/// Ends a message about a column whose dates could not be read.
std::string date_advice(const KeyColumn& column);

}  // namespace spbench
