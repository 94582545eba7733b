#include "report/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "report/text_layout.hpp"

namespace spbench::report {
namespace {

constexpr double edge_margin = 4;
constexpr double right_edge = Drawing::width - 24;
constexpr double line_height = 15;
constexpr double frame_height = 190;
constexpr Colour white = 0xffffff;
constexpr Colour grid_grey = 0xdddddd;

/// Their brightness rises evenly, so they stay apart in grey.
constexpr std::array<Colour, 5> shades{0x2d1050, 0x3b528b, 0x21918c, 0x6ece58, 0xfdee6a};

struct Style {
  Colour colour;
  int corners;
  double turn;  ///< Of the first corner, from straight up, in whole turns.
  bool is_hollow;
  std::vector<double> dashes;
};

/// The colours are Okabe and Ito's, which stay apart for colour-blind readers.
const Style& style_of(const Series& series) {
  static const std::array<Style, style_count> styles{{{0x0072b2, 12, 0, false, {}},
                                                      {0xd55e00, 4, 0.125, true, {7, 3}},
                                                      {0x009e73, 3, 0, false, {2, 2.5}},
                                                      {0xcc79a7, 4, 0, false, {9, 3, 2, 3}},
                                                      {0xe69f00, 3, 0.5, true, {4, 4}},
                                                      {0x56b4e9, 4, 0.125, false, {13, 3}},
                                                      {0x000000, 12, 0, true, {6, 2, 2, 2, 2, 2}}}};
  return styles.at(series.style);
}

std::vector<Point> polygon(Point centre, double radius, int corners, double turn) {
  std::vector<Point> points;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * (turn + static_cast<double>(corner) / corners);
    points.push_back({centre.x + radius * std::sin(angle), centre.y - radius * std::cos(angle)});
  }
  return points;
}

Path marker_at(Point at, const Series& series, const std::string& tip) {
  const Style& style = style_of(series);
  return {polygon(at, style.corners > 4 ? 3.2 : 4.2, style.corners, style.turn),
          Stroke{style.colour, 1.3}, style.is_hollow ? white : style.colour, tip};
}

Stroke stroke_of(const Series& series) {
  return {style_of(series).colour, 1.6, style_of(series).dashes};
}

Stroke roof_stroke(std::size_t number) {
  return {0x333333, 1.6, number == 0 ? std::vector<double>() : std::vector<double>{2, 3}};
}

Path rectangle(Point a, Point b, std::size_t shade, const std::string& tip) {
  return {{a, {b.x, a.y}, b, {a.x, b.y}}, Stroke{0x333333, 0.5}, shades.at(shade), tip};
}

double widest(const std::vector<std::string>& lines) {
  double width = 0;
  for (const std::string& line : lines) width = std::max(width, text_width(line));
  return width;
}

double height_of(const std::vector<std::string>& lines) {
  return line_height * static_cast<double>(lines.size());
}

}  // namespace

Plot::Plot(Axis x, Axis y, const Legend& legend) : x_(std::move(x)), y_(std::move(y)) {
  draw_legend(legend);
  bottom_ = top_ + frame_height;
  double title_edge = edge_margin;
  for (const std::string& line : wrap_text(y_.title, frame_height + line_height)) {
    title_edge += line_height;
    drawing_.texts.push_back({{title_edge - 4, top_ + frame_height / 2},
                              line,
                              Text::Anchor::middle,
                              text_width(line),
                              true});
  }
  for (const auto& [value, text] : y_.ticks)
    left_ = std::max(left_, title_edge + text_width(text) + 10);
  for (const auto& [value, text] : y_.ticks) {
    const double level = place({x_.low, value}).y;
    drawing_.paths.push_back({{{left_, level}, {right_edge, level}}, Stroke{grid_grey}});
    write({text}, {left_ - 7, level}, Text::Anchor::end);
  }
  draw_x_axis();
}

Plot::Plot(Axis x, const Rows& rows, const Legend& legend) : x_(std::move(x)) {
  constexpr double widest_label = 150;
  draw_legend(legend);
  left_ = 2 * line_height;
  for (const std::string& label : rows.labels)
    left_ = std::max(left_, edge_margin + widest(wrap_text(label, widest_label)) + 7);
  row_edges_ = {bottom_ = top_};
  for (const std::string& label : rows.labels) {
    const std::vector<std::string> lines = wrap_text(label, widest_label);
    const double height = std::max(rows.least_height, height_of(lines) + 5);
    write(lines, {left_ - 7, bottom_ + (height - height_of(lines) + line_height) / 2},
          Text::Anchor::end);
    row_edges_.push_back(bottom_ += height);
    drawing_.paths.push_back({{{left_, bottom_}, {right_edge, bottom_}}, Stroke{grid_grey}});
  }
  draw_x_axis();
}

Point Plot::place(Point point) const {
  const double across = left_ + x_.fraction(point.x) * (right_edge - left_);
  if (row_edges_.empty()) return {across, bottom_ - y_.fraction(point.y) * (bottom_ - top_)};
  const std::size_t row = std::min(static_cast<std::size_t>(point.y), row_edges_.size() - 2);
  return {across,
          std::lerp(row_edges_[row], row_edges_[row + 1], point.y - static_cast<double>(row))};
}

double Plot::write(const std::vector<std::string>& lines, Point first_middle, Text::Anchor anchor) {
  Point baseline{first_middle.x, first_middle.y + Drawing::font_size / 3};
  for (const std::string& line : lines) {
    drawing_.texts.push_back({baseline, line, anchor, text_width(line)});
    baseline.y += line_height;
  }
  return height_of(lines);
}

void Plot::draw_legend(const Legend& legend) {
  constexpr double line_key = 34;
  Point next{edge_margin, edge_margin + line_height / 2};
  double row_height = 0;
  // It writes the name, and returns the middle of the room that it has left for the key.
  const auto add = [&](const std::string& name, double key_width) {
    const double room = Drawing::width - 2 * edge_margin - key_width - 4;
    const std::vector<std::string> lines = wrap_text(name, room);
    if (next.x - edge_margin + widest(lines) > room)
      next = {edge_margin, next.y + std::exchange(row_height, 0)};
    row_height =
        std::max(row_height, write(lines, {next.x + key_width + 4, next.y}, Text::Anchor::start));
    return Point{std::exchange(next.x, next.x + key_width + widest(lines) + 14) + key_width / 2,
                 next.y};
  };
  const auto add_line = [&](const std::string& name, const Stroke& stroke) {
    const Point at = add(name, line_key);
    drawing_.paths.push_back({{{at.x - line_key / 2, at.y}, {at.x + line_key / 2, at.y}}, stroke});
    return at;
  };
  for (const Series& series : legend.series) {
    const Point at = legend.key == Legend::Key::line ? add_line(series.name, stroke_of(series))
                                                     : add(series.name, 12);
    drawing_.paths.push_back(
        legend.key == Legend::Key::shade
            ? rectangle({at.x - 5, at.y - 5}, {at.x + 5, at.y + 5}, series.style, "")
            : marker_at(at, series, ""));
  }
  for (std::size_t i = 0; i < legend.roofs.size(); ++i) add_line(legend.roofs[i], roof_stroke(i));
  top_ = next.y + row_height + 2;
}

void Plot::draw_x_axis() {
  const auto across = [&](double value) { return place({value, 0}).x; };
  double spacing = right_edge - left_;
  for (std::size_t i = 1; i < x_.ticks.size(); ++i)
    spacing = std::min(spacing, across(x_.ticks[i].first) - across(x_.ticks[i - 1].first));
  double tick_height = 0;
  double free_from = 0;
  for (const auto& [value, text] : x_.ticks) {
    const double x = across(value);
    drawing_.paths.push_back({{{x, top_}, {x, bottom_}}, Stroke{grid_grey}});
    constexpr double narrowest_word = 44;
    const std::vector<std::string> lines =
        wrap_text(text, x_.has_words ? std::max(narrowest_word, spacing - 6) : Drawing::width);
    const double half = widest(lines) / 2;
    const double middle = std::clamp(x, half, Drawing::width - half);
    if (!x_.has_words && middle - half < free_from) continue;
    free_from = middle + half + 4;
    tick_height = std::max(tick_height, write(lines, {middle, bottom_ + 12}, Text::Anchor::middle));
  }
  drawing_.paths.push_back(
      {{{left_, top_}, {left_, bottom_}, {right_edge, bottom_}}, Stroke{0x555555}});

  const std::vector<std::string> title = wrap_text(x_.title, Drawing::width - 2 * edge_margin);
  const double middle =
      std::min((left_ + right_edge) / 2, Drawing::width - edge_margin - widest(title) / 2);
  const double title_top = bottom_ + tick_height + 7;
  drawing_.height = title_top +
                    write(title, {middle, title_top + line_height / 2}, Text::Anchor::middle) +
                    edge_margin;
}

void Plot::line(const std::vector<Point>& points, const Series& series) {
  if (points.size() < 2) return;
  Path& path = drawing_.paths.emplace_back(Path{{}, stroke_of(series)});
  for (const Point point : points) path.points.push_back(place(point));
}

void Plot::error_bar(Point from, Point to, const Series& series) {
  drawing_.paths.push_back({{place(from), place(to)}, Stroke{style_of(series).colour, 1.4}});
}

void Plot::guide(Point from, Point to) {
  drawing_.paths.push_back({{place(from), place(to)}, Stroke{0x555555, 1, {4, 3}}});
}

void Plot::tie(Point from, Point to) {
  drawing_.paths.push_back({{place(from), place(to)}, Stroke{0xaaaaaa, 0.6}});
}

void Plot::roof(Point from, Point to, std::size_t number) {
  drawing_.paths.push_back({{place(from), place(to)}, roof_stroke(number)});
}

void Plot::marker(Point at, const Series& series, const std::string& tip) {
  drawing_.paths.push_back(marker_at(place(at), series, tip));
  markers_.push_back(place(at));
}

void Plot::ring(Point at, const std::string& tip) {
  std::vector<Point> circle = polygon(place(at), 8, 24, 0);
  circle.push_back(circle.front());
  drawing_.paths.push_back({circle, Stroke{0, 1.2}, std::nullopt, tip});
}

void Plot::box(Point corner, Point opposite, std::size_t shade, const std::string& tip) {
  if (corner.x < opposite.x)
    drawing_.paths.push_back(rectangle(place(corner), place(opposite), shade, tip));
}

void Plot::label(Point at, const std::string& text, Side side) {
  const Point point = place(at);
  const double width = text_width(text);
  const double start = side == Side::right ? point.x + 5 : point.x - width / 2;
  double level = point.y;
  if (side != Side::right) level += side == Side::above ? -17 : 17;
  const Label wanted{{std::min(start, Drawing::width - width), level}, width};
  if (!covers_label(wanted)) write({text}, labels_.emplace_back(wanted).start, Text::Anchor::start);
}

void Plot::name_point(Point at, const std::string& name) {
  constexpr int rings = 14;
  constexpr int directions = 12;
  const Point point = place(at);
  const std::vector<std::string> lines = wrap_text(name, right_edge - left_);
  const double width = widest(lines);
  const auto label_at = [&](Point edge, std::size_t line) {
    const double lean = std::clamp((edge.x - point.x) / 8, -1.0, 1.0);
    return Label{{std::clamp(edge.x + (lean - 1) * width / 2, left_ + 2, Drawing::width - width),
                  edge.y + line_height * static_cast<double>(line)},
                 width};
  };
  const auto is_free = [&](Point edge) {
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const Label label = label_at(edge, line);
      if (label.start.y < top_ + 6 || label.start.y > bottom_ - 6 || covers_label(label) ||
          covers_marker(label))
        return false;
    }
    return true;
  };
  for (int ring = 1; ring <= rings; ++ring) {
    const std::vector<Point> edges = polygon(point, 12.0 * ring, directions, 0.25);
    const auto edge = std::ranges::find_if(edges, is_free);
    if (edge == edges.end()) continue;
    for (std::size_t line = 0; line < lines.size(); ++line)
      labels_.push_back(label_at(*edge, line));
    const Label first = label_at(*edge, 0);
    const Point nearest{std::clamp(point.x, first.start.x, first.start.x + width),
                        std::clamp(point.y, first.start.y - 6, first.start.y + 6)};
    drawing_.paths.push_back({{point, nearest}, Stroke{0x555555, 0.5}});
    write(lines, first.start, Text::Anchor::start);
    return;
  }
}

bool Plot::covers_label(const Label& label) const {
  return std::ranges::any_of(labels_, [&](const Label& other) {
    return other.start.x < label.start.x + label.width + 4 &&
           label.start.x < other.start.x + other.width + 4 &&
           std::abs(other.start.y - label.start.y) < Drawing::font_size;
  });
}

bool Plot::covers_marker(const Label& label) const {
  return std::ranges::any_of(markers_, [&](Point marker) {
    return marker.x > label.start.x - 5 && marker.x < label.start.x + label.width + 5 &&
           std::abs(marker.y - label.start.y) < 10;
  });
}

}  // namespace spbench::report
