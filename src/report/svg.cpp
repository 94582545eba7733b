#include "report/svg.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "report/text_layout.hpp"

namespace spbench::report {
namespace {

std::string svg_path(const Path& path) {
  std::string markup = "<path d=\"";
  for (const Point& point : path.points)
    markup +=
        fmt::format("{}{:.1f} {:.1f}", &point == path.points.data() ? 'M' : 'L', point.x, point.y);
  markup += path.fill ? fmt::format(R"(z" fill="#{:06x}")", *path.fill) : R"(" fill="none")";
  if (const auto& stroke = path.stroke) {
    markup += fmt::format(R"( stroke="#{:06x}" stroke-width="{}")", stroke->colour, stroke->width);
    if (!stroke->dashes.empty())
      markup += fmt::format(R"( stroke-dasharray="{}")", fmt::join(stroke->dashes, " "));
  }
  return markup + (path.tip.empty() ? "/>" : "><title>" + escape_xml(path.tip) + "</title></path>");
}

std::string svg_text(const Text& text) {
  constexpr std::array anchors{"start", "middle", "end"};
  return fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}">{}</text>)svg", text.at.x,
      text.at.y, text.reads_upwards ? " rotate(-90)" : "",
      anchors.at(static_cast<std::size_t>(text.anchor)), escape_xml(text.content));
}

std::string svg_with(std::string_view attributes, const Drawing& drawing,
                     const std::string& title) {
  std::string markup = fmt::format(
      R"(<svg {}width="{:.0f}pt" height="{:.1f}pt" viewBox="0 0 {} {:.1f}" role="img" aria-label="{}" )"
      R"(font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="{}">)"
      R"(<rect width="100%" height="100%" fill="#fff"/>)",
      attributes, Drawing::width * Drawing::points_per_unit,
      drawing.height * Drawing::points_per_unit, Drawing::width, drawing.height, escape_xml(title),
      Drawing::font_size);
  for (const Path& path : drawing.paths) markup += svg_path(path);
  for (const Text& text : drawing.texts) markup += svg_text(text);
  return markup + "</svg>";
}

}  // namespace

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char c : displayable(text)) {
    const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string svg_element(const Drawing& drawing, const std::string& title) {
  return svg_with("", drawing, title);
}

std::string svg_file(const Drawing& drawing, const std::string& title) {
  return svg_with(R"(xmlns="http://www.w3.org/2000/svg" )", drawing, title) + '\n';
}

}  // namespace spbench::report
