#include "base/wrapping.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace spbench {
namespace {

/// How many characters the first line takes. There must be more than `width`.
std::size_t first_line_length(std::span<const Character> rest, std::size_t width) {
  for (std::size_t end = width; end > 0; --end) {
    if (rest[end].code == ' ' && rest[end - 1].code != ' ') return end;
  }
  for (std::size_t end = width; end > 1; --end) {
    if (std::u32string_view(U"/|,+").find(rest[end - 1].code) != std::u32string_view::npos)
      return end;
  }
  return width;
}

}  // namespace

std::size_t columns_of(std::string_view text) { return characters_of(text).size(); }

std::vector<std::string> wrap_words(std::string_view line, std::size_t width) {
  width = std::max<std::size_t>(width, 1);
  const std::vector<Character> characters = characters_of(line);
  std::vector<std::string> lines;
  std::span rest(characters);
  do {
    const std::size_t length = rest.size() <= width ? rest.size() : first_line_length(rest, width);
    lines.emplace_back();
    for (const Character& character : rest.first(length)) lines.back() += character.bytes;
    rest = rest.subspan(length);
    while (!rest.empty() && rest.front().code == ' ') rest = rest.subspan(1);
  } while (!rest.empty());
  return lines;
}

std::string fit_lines(std::string_view text, std::size_t width) {
  std::string fitted;
  for (const std::string& line : split_at(text, '\n')) {
    const std::size_t indent = std::min({line.find_first_not_of(' '), line.size(), width / 2});
    for (const std::string& part : wrap_words(line.substr(indent), width - indent))
      fitted += std::string(indent, ' ') + part + '\n';
  }
  fitted.pop_back();
  return fitted;
}

}  // namespace spbench
