// The two usual kinds of chart. Each makes a figure's drawing and its numbers from the same data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/timing/statistics.hpp"
#include "report/document.hpp"
#include "report/plot.hpp"

namespace spbench::report {

/// Empty if the results cannot show it.
using Chart = std::optional<Figure>;

struct FigureText {
  std::string name;
  std::string title;
  std::string caption;
};

struct Estimate {
  double value;
  Interval interval;
};

/// A row for each label, in which each series may have a dot with an error bar.
struct DotChart {
  std::vector<Series> series;
  std::vector<std::string> labels{};
  std::vector<std::vector<std::optional<Estimate>>> rows{};
  std::optional<double> reference{};  ///< Where a dashed line stands.

  /// Of all the error bars and the reference. Empty if there is no dot.
  std::optional<Interval> range() const;
  /// The legend leaves out a series that has no dot.
  Figure figure(FigureText text, const Axis& axis) const;
};

struct LineChart {
  std::vector<Series> series{};
  std::vector<std::vector<Point>> curves{};
  std::string series_noun = "kernel";

  /// An empty curve is left out.
  void add(const Series& one, std::vector<Point> curve);
  /// Of `&Point::x` or `&Point::y`. There must be a curve.
  Interval range(double Point::*coordinate) const;
  /// More can be drawn on it before it goes to `figure`.
  Plot plot(const Axis& x, const Axis& y) const;
  Figure figure(FigureText text, const Plot& drawn) const;
};

}  // namespace spbench::report
