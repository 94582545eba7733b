#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "results/bounds.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

Interval times_of(const Record& record) {
  const double ms = record.compute_ms.value_or(0);
  return {record.compute_lo_ms > 0 ? *record.compute_lo_ms : ms,
          record.compute_hi_ms > 0 ? *record.compute_hi_ms : ms};
}

}  // namespace

// Each other kernel has the style that its name suggests if that is free, so that it mostly keeps
// its colour from one chart to the next.
std::vector<Series> choose_series(const std::vector<std::string>& kernels,
                                  const std::string& baseline, const std::string& focus) {
  constexpr std::size_t baseline_style = style_count - 1;
  std::vector<Series> series;
  if (focus != baseline && contains(kernels, focus)) series.push_back({focus, 0});
  for (const std::string& kernel : kernels) {
    if (kernel == baseline || kernel == focus || series.size() == baseline_style) continue;
    std::size_t style = 0;
    for (const char c : kernel)
      style = (style * 7 + static_cast<unsigned char>(c)) % baseline_style;
    while (std::ranges::count(series, style, &Series::style) > 0)
      style = (style + 1) % baseline_style;
    series.push_back({kernel, style});
  }
  if (contains(kernels, baseline)) series.push_back({baseline, baseline_style});
  return series;
}

DotChart dots_for(const ChartInput& input, const Measure& measure) {
  DotChart chart{input.kernels};
  for (const Subject& subject : input.subjects) {
    chart.labels.push_back(subject.label);
    auto& row = chart.rows.emplace_back();
    for (const Series& kernel : input.kernels) {
      const Record* record = subject.find(kernel.name);
      row.push_back(record == nullptr ? std::nullopt : measure(subject, *record));
    }
  }
  return chart;
}

std::vector<Point> scaling_curve(std::span<const Subject> subjects, const std::string& kernel,
                                 const std::set<int>& counts) {
  std::vector<Point> curve;
  for (const int threads : counts) {
    TensorMean gains;
    for (const Subject& subject : subjects) {
      const Record* start = subject.find(kernel, *counts.begin());
      const Record* here = subject.find(kernel, threads);
      if (start != nullptr && here != nullptr)
        gains.add(subject, start->compute_ms.value_or(1) / here->compute_ms.value_or(1));
    }
    if (!gains.empty()) curve.push_back({static_cast<double>(threads), gains.value()});
  }
  return curve;
}

std::set<int> thread_counts_of(std::span<const Subject> subjects) {
  std::set<int> counts;
  for (const Subject& subject : subjects) counts.merge(subject.thread_counts());
  return counts;
}

Chart scaling_figure(FigureText text, const LineChart& lines) {
  if (lines.curves.empty()) return std::nullopt;
  const auto [fewest, most] = lines.range(&Point::x);
  if (fewest == most) return std::nullopt;
  const auto [low, high] = lines.range(&Point::y);
  const std::string title =
      "speed-up over " + counted(static_cast<std::uint64_t>(fewest), "thread", "threads");
  Plot plot = lines.plot(ratio_axis("threads", fewest, most),
                         ratio_axis(title, low, std::max(high, most / fewest)));
  plot.guide({fewest, 1}, {most, most / fewest});
  return lines.figure(std::move(text), plot);
}

void add_charts(std::vector<Chart> charts, Section& section) {
  for (Chart& chart : charts) {
    if (chart) section.figures.push_back(std::move(*chart));
  }
}

Estimate speed_up_over(const Record& other, const Record& record) {
  return {
      other.compute_ms.value_or(0) / record.compute_ms.value_or(1),
      {times_of(other).low / times_of(record).high, times_of(other).high / times_of(record).low}};
}

Chart speed_up_chart(const ChartInput& input) {
  DotChart dots = dots_for(input, [&](const Subject& subject, const Record& record) {
    const Record* base = subject.find(subject.baseline);
    return base == nullptr || &record == subject.find(input.baseline)
               ? std::nullopt
               : std::optional(speed_up_over(*base, record));
  });
  dots.reference = 1;
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  return dots.figure({"speed-up", "Speed-up",
                      "Further right is faster, on as many threads. A bar shows the noise within "
                      "this run, and another run can differ by more."},
                     ratio_axis("speed-up over " + input.baseline, range->low, range->high));
}

Chart peak_chart(const ChartInput& input) {
  DotChart dots = dots_for(input, [](const Subject& /*subject*/, const Record& record) {
    const double share = 100 * share_of_peak(record).value_or(0);
    return share > 0 ? std::optional(Estimate{share, {share, share}}) : std::nullopt;
  });
  dots.reference = 100;
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  return dots.figure({"peak", "Share of the peak bandwidth",
                      "The peak is the speed of a pass that moves the same bytes and computes "
                      "nothing. Near 100%, only a format with fewer bytes can be faster."},
                     linear_axis("share of the peak bandwidth", range->high, "%"));
}

Chart scaling_chart(const ChartInput& input) {
  LineChart lines;
  for (const Series& kernel : input.kernels)
    lines.add(kernel, scaling_curve(input.subjects, kernel.name, thread_counts_of(input.subjects)));
  return scaling_figure({"scaling", "Thread scaling",
                         "Each point is the geometric mean over the tensors. The grey dashed line "
                         "is perfect scaling."},
                        lines);
}

Chart profile_chart(const ChartInput& input, const std::vector<Standing>& standings) {
  if (input.subjects.size() < 2 || input.kernels.size() < 2) return std::nullopt;
  const auto lags_of = [&](const Series& kernel) {
    std::vector<double> lags = std::ranges::find(standings, kernel.name, &Standing::kernel)->lags;
    std::ranges::sort(lags);
    return lags;
  };
  double worst = 1;
  for (const Series& kernel : input.kernels) worst = std::max(worst, lags_of(kernel).back());
  const Axis x = ratio_axis("time as a multiple of the fastest kernel's", 1, worst * 1.02);
  LineChart lines;
  for (const Series& kernel : input.kernels) {
    std::vector<Point> steps;
    double percent = 0;
    for (const double lag : lags_of(kernel)) {
      steps.push_back({lag, percent});
      percent += 100 / static_cast<double>(input.subjects.size());
      steps.push_back({lag, percent});
    }
    steps.push_back({x.high, percent});
    lines.add(kernel, std::move(steps));
  }
  return lines.figure(
      {"profile", "Performance profile",
       fmt::format(
           "A point at 2 and 80% means that on 80% of the {0}s, the kernel took at most twice as "
           "long as the fastest. A line that ends below 100% did not run on every {0}.",
           input.noun)},
      lines.plot(x, linear_axis("share of the " + input.noun + 's', 100, "%")));
}

}  // namespace spbench::report
