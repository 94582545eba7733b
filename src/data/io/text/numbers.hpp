// One cell's text as a number. A comma in a cell is a decimal comma.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "data/tensor/numbers.hpp"

namespace spbench {

inline constexpr Index largest_index = (Index{1} << 63) - 1;

/// Ends a message about a word or a date where an index belongs.
inline constexpr std::string_view table_advice =
    "to make a tensor from a table with words or dates as keys, use "
    "`spbench convert TABLE.csv OUT.tns --columns LIST`";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Empty if the cell is no number. Correctly rounded, so too large a number gives an infinity.
std::optional<double> try_real(std::string_view cell);

/// True if the value could be a 64-bit integer that was rounded.
inline bool may_be_long_integer(double value) {
  return std::abs(value) >= exact_integer_limit && std::abs(value) <= 0x1p63;
}

/// Empty unless the cell is an integer in plain digits, perhaps with decimals that are all 0.
std::optional<std::int64_t> try_integer(std::string_view cell);

inline bool is_number(std::string_view cell) { return try_real(cell).has_value(); }

/// Throws BadInput if the cell is no number, or too large for a double.
double parse_value(std::string_view cell);

/// The slow part of `parse_whole`.
Index parse_unusual_whole(std::string_view cell, std::string_view what);

/// A whole number up to `largest_index`, which may be written as a real. Throws BadInput, which
/// calls it `what`.
inline Index parse_whole(std::string_view cell, std::string_view what) {
  constexpr std::size_t most_safe_digits = 18;
  bool is_plain = !cell.empty() && cell.size() <= most_safe_digits;
  Index number = 0;
  for (const char c : cell) {
    is_plain = is_plain && is_digit(c);
    number = 10 * number + static_cast<Index>(c - '0');
  }
  return is_plain ? number : parse_unusual_whole(cell, what);
}

/// Stores the cell's value as number `i`, and keeps a long integer exact.
void store_real(std::string_view cell, double value, Numbers& numbers, Index i);

/// True of "2024-03-01", "3/1/24", "1.3.2024", "1-Mar" and "12:30", whatever follows them.
bool looks_like_date(std::string_view cell);

/// True of "1,234" and "12.000", where the mark could as well group thousands.
bool may_be_grouped(std::string_view cell);

}  // namespace spbench
