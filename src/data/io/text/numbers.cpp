#include "data/io/text/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view without_plus(std::string_view cell) {
  return cell.starts_with('+') && !cell.starts_with("+-") ? cell.substr(1) : cell;
}

std::optional<double> read_real(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  // Out of range, fast_float still stores the infinity or the zero.
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return std::nullopt;
  return value;
}

/// True of "1.23457E+11", as a spreadsheet shortens a long number. A few digits, as in R's "1e+05",
/// are exact.
bool has_lost_digits(std::string_view cell, double number) {
  const auto digits = std::ranges::count_if(cell.substr(0, cell.find_first_of("eEdD")), is_digit);
  return digits >= 5 && number >= std::pow(10.0, static_cast<double>(digits));
}

[[noreturn]] void refuse(std::string_view what, std::string_view cell, std::string_view fault) {
  if (cell.empty()) throw BadInput(fmt::format("the cell for the {} is empty", what));
  if (looks_like_date(cell)) {
    throw BadInput(
        fmt::format("{} is a date or a time, and not a number; {}", excerpt(cell), table_advice));
  }
  throw BadInput(fmt::format("the {} {} {}", what, excerpt(cell), fault));
}

}  // namespace

std::optional<double> try_real(std::string_view cell) {
  cell = without_plus(cell);
  if (cell.empty()) return std::nullopt;
  if (const auto value = read_real(cell)) return value;
  std::string respelt(cell);
  for (char& c : respelt) {
    if (c == ',') c = '.';
    if (c == 'D' || c == 'd') c = 'e';
  }
  return read_real(respelt);
}

std::optional<std::int64_t> try_integer(std::string_view cell) {
  cell = without_plus(cell);
  std::int64_t integer = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), integer);
  const std::string_view rest(end, cell.data() + cell.size());
  if (error != std::errc() || rest.find_first_not_of(".,0") != std::string_view::npos)
    return std::nullopt;
  return integer;
}

double parse_value(std::string_view cell) {
  const auto value = try_real(cell);
  if (!value) {
    // Without the commas, blanks, apostrophes or no-break spaces that may group its digits.
    std::string digits(cell);
    std::erase_if(digits, [](char c) {
      return std::string_view(".,' _\xc2\xa0\xe2\x80\xaf\x89\x99").find(c) != std::string::npos;
    });
    const bool is_grouped = digits.size() > 3 && is_number(digits);
    refuse(
        "value", cell,
        is_grouped ? "is not a number; save it without thousands separators" : "is not a number");
  }
  if (std::isinf(*value) && std::ranges::any_of(cell, is_digit)) {
    refuse("value", cell, "is too large for a double");
  }
  return *value;
}

Index parse_unusual_whole(std::string_view cell, std::string_view what) {
  const std::string_view digits = without_plus(cell);
  if (all_digits(digits)) {
    Index number = 0;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (result.ec != std::errc() || number > largest_index) refuse(what, cell, "is 2^63 or more");
    return number;
  }
  const auto real = try_real(cell);
  if (!real && what == "index")
    refuse(what, cell, fmt::format("is not a number; {}", table_advice));
  if (!real || std::isnan(*real)) refuse(what, cell, "is not a number");
  if (*real < 0) refuse(what, cell, "is negative");
  if (*real != std::floor(*real)) {
    refuse(what, cell,
           may_be_grouped(cell) ? "is not a whole number; save it without thousands separators"
                                : "is not a whole number");
  }
  if (*real >= 0x1p53)
    refuse(what, cell,
           "is too large to be exact in floating-point notation; write out all its digits");
  if (has_lost_digits(cell, *real)) refuse(what, cell, "has lost digits; save it in full");
  return static_cast<Index>(*real);
}

void store_real(std::string_view cell, double value, Numbers& numbers, Index i) {
  numbers.values[i] = value;
  if (!may_be_long_integer(value)) return;
  if (const auto integer = try_integer(cell)) {
    numbers.set_integer(i, *integer);
  } else if (value == -0x1p63) {
    // Integers just below the range of i64 round to its lowest, and must not pass for it.
    numbers.set_extra(i, -1);
  }
}

bool looks_like_date(std::string_view cell) {
  const auto skip = [&](auto is_wanted) {
    const auto count = std::ranges::find_if_not(cell, is_wanted) - cell.begin();
    cell.remove_prefix(static_cast<std::size_t>(count));
    return count;
  };
  const auto first_digits = skip(is_digit);
  if (first_digits == 0 || first_digits > 4 || cell.find_first_of("-/.:") != 0) return false;
  const char mark = cell.front();
  cell.remove_prefix(1);
  const auto letters = skip([](unsigned char c) { return std::isalpha(c) != 0; });
  if (letters > 0) return letters == 3;
  const auto second_digits = skip(is_digit);
  if (second_digits == 0 || second_digits > 2) return false;
  return mark == ':' || cell.starts_with(mark) || (mark == '-' && first_digits == 4);
}

bool may_be_grouped(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.size() < 5 || cell.size() > 7 || cell.front() == '0') return false;
  const std::size_t mark = cell.size() - 4;
  return (cell[mark] == ',' || cell[mark] == '.') && all_digits(cell.substr(0, mark)) &&
         all_digits(cell.substr(mark + 1));
}

}  // namespace spbench
