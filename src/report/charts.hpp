// The charts that compare kernels. Each is empty if the results cannot show it.
#pragma once

#include <optional>
#include <span>

#include "base/timing/statistics.hpp"
#include "report/document.hpp"
#include "report/plot.hpp"
#include "report/standings.hpp"

namespace spbench::report {

using Chart = std::optional<Figure>;

struct ChartInput {
  std::span<const Subject> subjects;
  std::vector<Series> kernels;  ///< Those that are drawn.
  std::string baseline;
  std::string noun;     ///< What to call a subject.
  std::string focus{};  ///< The kernel that the report is about, if any.
};

struct Estimate {
  double value;
  Interval interval;
};

/// The interval spans what the two medians' own intervals allow.
Estimate speed_up_over(const Record& other, const Record& record);

/// A chart with a row for each label, in which each series may have a dot with an error bar.
struct DotChart {
  std::vector<Series> series;
  std::vector<std::string> labels{};
  std::vector<std::vector<std::optional<Estimate>>> rows{};

  /// Of all the error bars, and 1. Empty if there is no dot.
  std::optional<Interval> range() const;
  Drawing draw(const Axis& axis, double reference) const;
};

Chart speed_up_chart(const ChartInput& input);
Chart peak_chart(const ChartInput& input);

/// The geometric mean over the tensors.
Chart scaling_chart(const ChartInput& input);

/// Dolan and Moré's performance profile.
Chart profile_chart(const ChartInput& input, const std::vector<Standing>& standings);

}  // namespace spbench::report
