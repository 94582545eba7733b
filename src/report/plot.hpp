// A frame with axes and a legend, as an SVG that stands by itself.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace spbench::report {

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
inline constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                    "#e69f00", "#56b4e9", "#000000", "#f0e442"};

/// Its style picks a colour and a marker, so that a chart also works in grey.
struct Series {
  std::string name;
  std::size_t style = 0;
};

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks{};

  /// From 0 at `low` to 1 at `high`, and no further.
  double fraction(double value) const;
};

Axis linear_axis(std::string title, double high, const std::string& unit = "");
Axis ratio_axis(std::string title, double low, double high);
/// From the top down: row i spans i to i + 1.
Axis row_axis(const std::vector<std::string>& labels);

struct Point {
  double x;
  double y;
};

class Plot {
 public:
  enum class Key { marker, swatch };

  Plot(Axis x, Axis y, double height, const std::vector<Series>& legend, Key key = Key::marker);

  void line(const std::vector<Point>& points, const Series& series);
  /// Dashed, for a reference.
  void guide(Point from, Point to);
  void marker(Point at, const Series& series, const std::string& tip);
  void box(Point corner, Point opposite, const std::string& colour, const std::string& tip = "");
  void label(Point at, const std::string& text);

  std::string svg(const std::string& description) const;

 private:
  Point place(Point point) const;
  void draw_legend(const std::vector<Series>& legend, Key key);
  void draw_axes();

  Axis x_;
  Axis y_;
  double left_ = 0;
  double top_ = 0;
  double height_;
  std::string body_;
};

}  // namespace spbench::report
