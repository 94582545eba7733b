// A chart as plain shapes, from which both its SVG and its PDF are made.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spbench::report {

/// In a Drawing, y grows downwards.
struct Point {
  double x;
  double y;
};

using Colour = std::uint32_t;  ///< 0xRRGGBB

struct Stroke {
  Colour colour = 0;
  double width = 1;
  std::vector<double> dashes{};  ///< The lengths of the dashes and the gaps, in turn.
};

struct Path {
  std::vector<Point> points;
  std::optional<Stroke> stroke{};
  std::optional<Colour> fill{};  ///< A path with a fill is closed.
  std::string tip{};             ///< What a browser shows when the pointer is on it.
};

/// One line of printable UTF-8.
struct Text {
  enum class Anchor { start, middle, end };

  Point at;  ///< On the baseline.
  std::string content;
  Anchor anchor;
  double room;  ///< The width that the layout has kept free for it.
  bool reads_upwards = false;
};

struct Drawing {
  static constexpr double width = 400;
  static constexpr double font_size = 13;
  /// It makes a drawing 3.33 inches wide, which is a column of a two-column paper, and its text 8
  /// pt.
  static constexpr double points_per_unit = 0.6;

  double height = 0;
  std::vector<Path> paths{};
  std::vector<Text> texts{};  ///< They lie above the paths.
};

}  // namespace spbench::report
