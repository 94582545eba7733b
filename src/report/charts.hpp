// The charts that compare kernels. Each is empty if the results cannot show it.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/timing/statistics.hpp"
#include "report/chart_kinds.hpp"
#include "report/standings.hpp"

namespace spbench::report {

inline constexpr std::size_t subjects_in_a_chart = 10;

struct ChartInput {
  std::span<const Subject> subjects;
  std::vector<Series> kernels;  ///< Those that are drawn.
  std::string baseline;
  std::string noun;  ///< What to call a subject.
};

/// The interval spans what the two medians' own intervals allow.
Estimate speed_up_over(const Record& other, const Record& record);

/// The kernel in focus, the first of the others and the baseline, as many as a chart has styles
/// for.
std::vector<Series> choose_series(const std::vector<std::string>& kernels,
                                  const std::string& baseline, const std::string& focus);

using Measure = std::function<std::optional<Estimate>(const Subject&, const Record&)>;
/// A row for each subject, and a series for each kernel.
DotChart dots_for(const ChartInput& input, const Measure& measure);

/// The kernel's speed-up over its time on the fewest of those threads.
std::vector<Point> scaling_curve(std::span<const Subject> subjects, const std::string& kernel,
                                 const std::set<int>& counts);
std::set<int> thread_counts_of(std::span<const Subject> subjects);
/// The curves, beside the line of perfect scaling.
Chart scaling_figure(FigureText text, const LineChart& lines);

void add_charts(std::vector<Chart> charts, Section& section);

Chart speed_up_chart(const ChartInput& input);
Chart peak_chart(const ChartInput& input);

/// The geometric mean over the tensors.
Chart scaling_chart(const ChartInput& input);

/// Dolan and Moré's performance profile.
Chart profile_chart(const ChartInput& input, const std::vector<Standing>& standings);

}  // namespace spbench::report
