#include "report/text_layout.hpp"

#include <cctype>

#include "base/text.hpp"
#include "report/drawing.hpp"
#include "results/json_value.hpp"

namespace spbench::report {
namespace {

double width_in_ems(const std::string& character) {
  const auto is_one_of = [&](std::string_view some) {
    return some.find(character.front()) != std::string_view::npos;
  };
  if (character.size() > 1) return character.size() == 2 ? 0.8 : 1.1;
  if (is_one_of(" !',./:;I[\\]fijlt|")) return 0.31;
  if (is_one_of("\"()*-`r{}")) return 0.4;
  if (is_one_of("%@MWm")) return 1;
  return is_one_of("&w") || std::isupper(character.front()) != 0 ? 0.78 : 0.59;
}

}  // namespace

std::string displayable(std::string_view text) {
  return Json::parse(json_text(printable(text))).get<std::string>();
}

std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : displayable(text)) {
    const bool continues = (byte & 0xc0) == 0x80;
    (continues ? characters.back() : characters.emplace_back()) += byte;
  }
  return characters;
}

double text_width(std::string_view text) {
  double ems = 0;
  for (const std::string& character : characters_of(text)) ems += width_in_ems(character);
  return ems * Drawing::font_size;
}

std::vector<std::string> wrap_text(std::string_view text, double width) {
  std::vector<std::string> lines(1);
  for (const std::string& character : characters_of(text)) {
    while (character != " " && !lines.back().empty() &&
           text_width(lines.back() + character) > width) {
      const std::size_t separator = lines.back().find_last_of(" /-_,");
      const std::size_t cut = separator == std::string::npos ? lines.back().size() : separator + 1;
      std::string carried = lines.back().substr(cut);
      lines.back().erase(cut);
      lines.back().erase(lines.back().find_last_not_of(' ') + 1);
      lines.push_back(std::move(carried));
    }
    lines.back() += character;
  }
  return lines;
}

}  // namespace spbench::report
