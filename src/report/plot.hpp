// A frame with axes and a legend. Long labels wrap, and the drawing grows to hold them.
#pragma once

#include <string>
#include <vector>

#include "report/axis.hpp"
#include "report/drawing.hpp"

namespace spbench::report {

inline constexpr std::size_t style_count = 7;

/// Its style picks a colour, a marker and a pattern of dashes, so that a chart also works in grey.
struct Series {
  std::string name;
  std::size_t style = 0;
};

struct Legend {
  /// A `shade` is for the parts of a stacked bar. There are five, from dark to light.
  enum class Key { marker, line, shade };

  std::vector<Series> series;
  Key key = Key::marker;
  std::vector<std::string> roofs{};  ///< The names of the lines that `Plot::roof` draws.
};

/// Takes the place of the y axis. From the top down, row i spans the values from i to i + 1.
struct Rows {
  std::vector<std::string> labels;
  double least_height;
};

class Plot {
 public:
  enum class Side { right, above, below };

  Plot(Axis x, Axis y, const Legend& legend);
  Plot(Axis x, const Rows& rows, const Legend& legend);

  void line(const std::vector<Point>& points, const Series& series);
  void error_bar(Point from, Point to, const Series& series);
  /// Dashed and grey, for a reference.
  void guide(Point from, Point to);
  /// Thin and pale, to show that two points belong together.
  void tie(Point from, Point to);
  /// The first is solid, and the second dotted.
  void roof(Point from, Point to, std::size_t number);
  void marker(Point at, const Series& series, const std::string& tip);
  /// A circle that draws the eye to a point.
  void ring(Point at, const std::string& tip);
  void box(Point corner, Point opposite, std::size_t shade, const std::string& tip);
  /// It is left out if it would print over an earlier one.
  void label(Point at, const std::string& text, Side side = Side::right);
  /// Writes it in the nearest free place, with a thin line to the point. Draw the markers first.
  void name_point(Point at, const std::string& name);

  const Drawing& drawing() const { return drawing_; }
  const Axis& x_axis() const { return x_; }
  const Axis& y_axis() const { return y_; }

 private:
  struct Label {
    Point start;
    double width;
  };

  bool covers_label(const Label& label) const;
  bool covers_marker(const Label& label) const;
  Point place(Point point) const;
  /// Returns the height of the lines.
  double write(const std::vector<std::string>& lines, Point first_middle, Text::Anchor anchor);
  void draw_legend(const Legend& legend);
  void draw_x_axis();

  Axis x_;
  Axis y_;
  std::vector<double> row_edges_;  ///< Empty unless it has rows.
  std::vector<Label> labels_;
  std::vector<Point> markers_;
  double left_ = 0;
  double top_ = 0;
  double bottom_ = 0;
  Drawing drawing_;
};

}  // namespace spbench::report
