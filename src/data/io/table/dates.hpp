// One cell's text as a date or a time. strptime does the parsing, in the C locale.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace spbench {

struct Moment {
  std::chrono::sys_seconds local;  ///< As it is written, whatever its time zone.
  double fraction = 0;             ///< Of a second.
  std::chrono::seconds zone{0};    ///< Ahead of UTC.
  bool has_year = false;
  bool has_time = false;
};

/// What comes first in a date such as 01/02/03.
enum DateOrder : std::size_t { month_first, day_first, year_first };

/// What a cell means in each DateOrder.
using DateReadings = std::array<std::optional<Moment>, 3>;

DateReadings parse_date(std::string_view cell);

/// `format` is strptime's, and may leave out a time of day at the end.
std::optional<Moment> parse_date(std::string_view cell, const std::string& format);

}  // namespace spbench
