// The values of options, read strictly and refused with a message that says what would do.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "base/choices.hpp"
#include "base/suggestion.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {

/// Empty unless the whole text is such a number.
template <class Number>
std::optional<Number> try_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class Number>
Number parse_number(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) throw InputError(excerpt(text) + " is too large");
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError(fmt::format("{} is not a {}number", excerpt(text),
                                 std::is_floating_point_v<Number> ? ""
                                 : std::is_signed_v<Number>       ? "whole "
                                                                  : "whole, non-negative "));
  }
  return number;
}

/// "512M", "1.5G", "8GiB" or plain bytes. The units are powers of 1024.
std::uint64_t parse_size(const std::string& text);

template <class Enum>
std::string choice_names(std::string_view separator) {
  return fmt::format("{}", fmt::join(names_of_choices<Enum>(), separator));
}

template <class Enum>
Enum parse_choice(const std::string& text) {
  if (const auto value = find_choice<Enum>(text)) return *value;
  throw InputError(not_one_of(text, names_of_choices<Enum>()));
}

}  // namespace spbench
