// Fitting text into a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace spbench {

inline constexpr std::size_t unlimited_width = 1 << 30;

/// What the place that a text goes to can show.
struct TextStyle {
  bool has_colour = false;
  std::size_t width = unlimited_width;
};

std::size_t columns_of(std::string_view text);

/// Breaks one line at its blanks. A word that fills a whole line breaks after a separator such as
/// a slash, if it has one.
std::vector<std::string> wrap_words(std::string_view line, std::size_t width);

/// Breaks the lines that are too long, and indents what follows a break as the line was indented.
std::string fit_lines(std::string_view text, std::size_t width);

}  // namespace spbench
