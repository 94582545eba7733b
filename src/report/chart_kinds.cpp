#include "report/chart_kinds.hpp"

#include <algorithm>
#include <cmath>

#include "results/ranking.hpp"

namespace spbench::report {
namespace {

Figure make_figure(FigureText text, const Plot& plot, Numbers numbers) {
  return {std::move(text.name), std::move(text.title), std::move(text.caption), plot.drawing(),
          std::move(numbers)};
}

}  // namespace

std::optional<Interval> DotChart::range() const {
  std::optional<Interval> all;
  for (const auto& row : rows) {
    for (const std::optional<Estimate>& dot : row) {
      if (!dot) continue;
      const double start = reference.value_or(dot->value);
      const auto [low, high] = all.value_or(Interval{start, start});
      all = {std::min(low, dot->interval.low), std::max(high, dot->interval.high)};
    }
  }
  return all;
}

Figure DotChart::figure(FigureText text, const Axis& axis) const {
  Legend legend;
  std::vector<std::size_t> lanes;
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (std::ranges::none_of(rows, [&](const auto& row) { return row[i].has_value(); })) continue;
    lanes.push_back(i);
    legend.series.push_back(series[i]);
  }
  const auto count = static_cast<double>(lanes.size());
  Plot plot(axis, Rows{labels, 12 + 4 * count}, legend);
  if (reference) plot.guide({*reference, 0}, {*reference, static_cast<double>(rows.size())});
  Numbers numbers{{"row", "kernel", axis.title, "low", "high"}};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const std::optional<Estimate>& dot = rows[row][lanes[lane]];
      if (!dot) continue;
      const Series& own = legend.series[lane];
      const auto [low, high] = dot->interval;
      const double y = static_cast<double>(row) + static_cast<double>(lane + 1) / (count + 1);
      plot.error_bar({low, y}, {high, y}, own);
      plot.marker({dot->value, y}, own, own.name + ": " + rounded(dot->value));
      numbers.rows.push_back({{labels[row], own.name}, {dot->value, low, high}});
    }
  }
  return make_figure(std::move(text), plot, std::move(numbers));
}

void LineChart::add(const Series& one, std::vector<Point> curve) {
  if (curve.empty()) return;
  series.push_back(one);
  curves.push_back(std::move(curve));
}

Interval LineChart::range(double Point::*coordinate) const {
  Interval all{HUGE_VAL, -HUGE_VAL};
  for (const std::vector<Point>& curve : curves) {
    for (const Point& point : curve)
      all = {std::min(all.low, point.*coordinate), std::max(all.high, point.*coordinate)};
  }
  return all;
}

Plot LineChart::plot(const Axis& x, const Axis& y) const {
  // A few markers tell the lines apart, and many would hide them.
  constexpr std::size_t most_markers = 16;
  Plot plot(x, y, {series, Legend::Key::line});
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const std::vector<Point>& curve = curves[i];
    plot.line(curve, series[i]);
    for (std::size_t at = 0; at < curve.size(); at += curve.size() / most_markers + 1)
      plot.marker(curve[at], series[i], series[i].name + ": " + rounded(curve[at].y));
  }
  return plot;
}

Figure LineChart::figure(FigureText text, const Plot& drawn) const {
  Numbers numbers{{series_noun, drawn.x_axis().title, drawn.y_axis().title}};
  for (std::size_t i = 0; i < curves.size(); ++i) {
    for (const Point point : curves[i])
      numbers.rows.push_back({{series[i].name}, {point.x, point.y}});
  }
  return make_figure(std::move(text), drawn, std::move(numbers));
}

}  // namespace spbench::report
