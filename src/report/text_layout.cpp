#include "report/text_layout.hpp"

#include <cctype>

#include "base/json_value.hpp"
#include "base/text.hpp"
#include "report/drawing.hpp"

namespace spbench::report {
namespace {

double width_in_ems(const Character& character) {
  if (character.bytes.size() > 1) return character.bytes.size() == 2 ? 0.8 : 1.1;
  const auto is_one_of = [&](std::string_view some) {
    return some.find(character.bytes) != std::string_view::npos;
  };
  if (is_one_of(" !',./:;I[\\]fijlt|")) return 0.31;
  if (is_one_of("\"()*-`r{}")) return 0.4;
  if (is_one_of("%@MWm")) return 1;
  return is_one_of("&w") || std::isupper(character.bytes.front()) != 0 ? 0.78 : 0.59;
}

}  // namespace

std::string displayable(std::string_view text) {
  return Json::parse(json_text(printable(text))).get<std::string>();
}

double text_width(std::string_view text) {
  double ems = 0;
  const std::string shown = displayable(text);
  for (const Character& character : characters_of(shown)) ems += width_in_ems(character);
  return ems * Drawing::font_size;
}

std::vector<std::string> wrap_text(std::string_view text, double width) {
  std::vector<std::string> lines(1);
  const std::string shown = displayable(text);
  for (const Character& next : characters_of(shown)) {
    const std::string character(next.bytes);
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
