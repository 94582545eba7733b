#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"

namespace spbench::report {
namespace {

constexpr double full_width = 560;
constexpr double right_edge = full_width - 16;
constexpr double line_height = 18;
constexpr double letter_width = 6.8;
constexpr std::size_t longest_label = 34;

constexpr std::array<const char*, palette.size()> marker_paths{
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.5l4.5 8h-9z",
    "m0-5l5 5-5 5-5-5z",
    "m0 4.5l4.5-8h-9z",
    "m4.5 0l-8 4.5v-9z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "m-4.5 0l8 4.5v-9z"};

/// Both ends are kept, since labels tend to differ at either.
std::string shortened(const std::string& text) {
  if (text.size() <= longest_label) return text;
  const auto start_of_letter = [&](std::size_t at) {
    while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
    return at;
  };
  constexpr std::size_t half = longest_label / 2 - 1;
  return text.substr(0, start_of_letter(half)) + "…" +
         text.substr(start_of_letter(text.size() - half));
}

double width_of(const std::string& text) {
  return letter_width * static_cast<double>(shortened(text).size());
}

std::string tooltip(const std::string& tip) {
  return tip.empty() ? "" : element("title", escape(tip));
}

std::string text_at(Point at, const std::string& text, const char* anchor) {
  const std::string shown = shortened(text);
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}{}</text>)", at.x, at.y + 4,
                     anchor, escape(shown), tooltip(shown == text ? "" : text));
}

std::string marker_at(Point at, const Series& series, const std::string& tip) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}">{}</path>)", at.x, at.y,
                     marker_paths.at(series.style), palette.at(series.style), tooltip(tip));
}

std::string stroke(Point from, Point to, const char* attributes) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", from.x, from.y, to.x, to.y,
                     attributes);
}

std::string rectangle(Point a, Point b, const std::string& colour, const std::string& tip) {
  return fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>)",
      std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y), colour,
      tooltip(tip));
}

}  // namespace

double Axis::fraction(double value) const {
  const double part = is_logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                                     : (value - low) / (high - low);
  return std::clamp(part, 0.0, 1.0);
}

Axis linear_axis(std::string title, double high, const std::string& unit) {
  const double decade = std::pow(10, std::floor(std::log10(high / 6)));
  double step = decade;
  for (const double factor : {2, 5, 10}) {
    if (high / step > 6) step = factor * decade;
  }
  const int steps = static_cast<int>(std::ceil(high / step));
  Axis axis{std::move(title), 0, steps * step};
  for (int i = 0; i <= steps; ++i)
    axis.ticks.emplace_back(i * step, fmt::format("{:g}{}", i * step, unit));
  return axis;
}

Axis ratio_axis(std::string title, double low, double high) {
  const auto octave = [](double ratio) { return std::clamp(std::log2(ratio), -40.0, 40.0); };
  const int first = static_cast<int>(std::floor(octave(low)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(octave(high))));
  Axis axis{std::move(title), std::ldexp(1, first), std::ldexp(1, last), true};
  for (int power = first; power <= last; ++power) {
    if (power % ((last - first) / 8 + 1) == 0)
      axis.ticks.emplace_back(std::ldexp(1, power), fmt::format("{}{:g}", power < 0 ? "1/" : "",
                                                                std::ldexp(1, std::abs(power))));
  }
  return axis;
}

Axis row_axis(const std::vector<std::string>& labels) {
  Axis axis{"", static_cast<double>(labels.size()), 0};
  for (const std::string& label : labels)
    axis.ticks.emplace_back(static_cast<double>(axis.ticks.size()) + 0.5, label);
  return axis;
}

Plot::Plot(Axis x, Axis y, double height, const std::vector<Series>& legend, Key key)
    : x_(std::move(x)), y_(std::move(y)), height_(height) {
  for (const auto& [value, text] : y_.ticks) left_ = std::max(left_, width_of(text));
  left_ += y_.title.empty() ? 16 : 16 + line_height;
  draw_legend(legend, key);
  draw_axes();
}

Point Plot::place(Point point) const {
  return {left_ + x_.fraction(point.x) * (right_edge - left_),
          top_ + (1 - y_.fraction(point.y)) * height_};
}

void Plot::draw_legend(const std::vector<Series>& legend, Key key) {
  constexpr double margin = 14;
  Point at{margin, 12};
  for (const Series& series : legend) {
    if (at.x + width_of(series.name) > right_edge) at = {margin, at.y + line_height};
    body_ += key == Key::marker ? marker_at(at, series, "")
                                : rectangle({at.x - 5, at.y - 5}, {at.x + 5, at.y + 5},
                                            palette.at(series.style), "");
    body_ += text_at({at.x + 9, at.y}, series.name, "start");
    at.x += width_of(series.name) + 24;
  }
  top_ = at.y + line_height;
}

void Plot::draw_axes() {
  constexpr const char* grid = R"(stroke="#ddd")";
  const bool has_rows = y_.title.empty();
  const double bottom = top_ + height_;
  for (const auto& [value, text] : y_.ticks) {
    const double y = place({x_.low, value}).y;
    const double rule = has_rows ? place({x_.low, value + 0.5}).y : y;
    body_ += stroke({left_, rule}, {right_edge, rule}, grid) + text_at({left_ - 8, y}, text, "end");
  }
  for (const auto& [value, text] : x_.ticks) {
    const double x = place({value, y_.low}).x;
    body_ += stroke({x, top_}, {x, bottom}, grid) + text_at({x, bottom + 12}, text, "middle");
  }
  body_ += fmt::format(
      R"svg(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)svg"
      R"svg(<text transform="translate(14 {:.1f}) rotate(-90)" text-anchor="middle">{}</text>)svg",
      (left_ + right_edge) / 2, bottom + 34, escape(x_.title), top_ + height_ / 2,
      escape(y_.title));
}

void Plot::line(const std::vector<Point>& points, const Series& series) {
  std::string path;
  for (const Point point : points)
    path +=
        fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', place(point).x, place(point).y);
  body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.6"/>)", path,
                       palette.at(series.style));
}

void Plot::guide(Point from, Point to) {
  body_ += stroke(place(from), place(to), R"(stroke="#555" stroke-dasharray="4 3")");
}

void Plot::marker(Point at, const Series& series, const std::string& tip) {
  body_ += marker_at(place(at), series, tip);
}

void Plot::box(Point corner, Point opposite, const std::string& colour, const std::string& tip) {
  body_ += rectangle(place(corner), place(opposite), colour, tip);
}

void Plot::label(Point at, const std::string& text) {
  body_ += text_at({place(at).x + 6, place(at).y}, text, "start");
}

std::string Plot::svg(const std::string& description) const {
  return fmt::format(
      R"(<svg width="{0}" height="{1:.0f}" viewBox="0 0 {0} {1:.0f}" role="img" aria-label="{2}" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="12">)"
      R"(<rect width="100%" height="100%" fill="#fff"/>{3}</svg>)",
      full_width, top_ + height_ + 42, escape(description), body_);
}

}  // namespace spbench::report
