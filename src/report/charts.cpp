#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "results/bounds.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

using Measure = std::function<std::optional<Estimate>(const Subject&, const Record&)>;

DotChart dots_for(std::span<const Subject> subjects, const std::vector<Series>& kernels,
                  const Measure& measure) {
  DotChart chart{kernels};
  for (const Subject& subject : subjects) {
    chart.labels.push_back(subject.label);
    auto& row = chart.rows.emplace_back();
    for (const Series& kernel : kernels) {
      const Record* record = subject.find(kernel.name);
      row.push_back(record == nullptr ? std::nullopt : measure(subject, *record));
    }
  }
  return chart;
}

Interval times_of(const Record& record) {
  const double ms = record.compute_ms.value_or(0);
  return {record.compute_lo_ms > 0 ? *record.compute_lo_ms : ms,
          record.compute_hi_ms > 0 ? *record.compute_hi_ms : ms};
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

}  // namespace

Estimate speed_up_over(const Record& other, const Record& record) {
  return {
      other.compute_ms.value_or(0) / record.compute_ms.value_or(1),
      {times_of(other).low / times_of(record).high, times_of(other).high / times_of(record).low}};
}

std::optional<Interval> DotChart::range() const {
  std::optional<Interval> all;
  for (const auto& row : rows) {
    for (const std::optional<Estimate>& dot : row) {
      if (!dot) continue;
      const auto [low, high] = all.value_or(Interval{1, 1});
      all = {std::min(low, dot->interval.low), std::max(high, dot->interval.high)};
    }
  }
  return all;
}

Drawing DotChart::draw(const Axis& axis, double reference) const {
  const auto lanes = static_cast<double>(series.size());
  Plot plot(axis, Rows{labels, 14 + 5 * lanes}, {series});
  plot.guide({reference, 0}, {reference, static_cast<double>(rows.size())});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t lane = 0; lane < series.size(); ++lane) {
      const std::optional<Estimate>& dot = rows[row][lane];
      if (!dot) continue;
      const double y = static_cast<double>(row) + static_cast<double>(lane + 1) / (lanes + 1);
      plot.error_bar({dot->interval.low, y}, {dot->interval.high, y}, series[lane]);
      plot.marker({dot->value, y}, series[lane], series[lane].name + ": " + rounded(dot->value));
    }
  }
  return plot.drawing();
}

Chart speed_up_chart(const ChartInput& input) {
  std::vector<Series> others = input.kernels;
  std::erase_if(others, [&](const Series& kernel) { return kernel.name == input.baseline; });
  const DotChart dots =
      dots_for(input.subjects, others, [&](const Subject& subject, const Record& record) {
        const Record* base = subject.find(subject.baseline);
        return base == nullptr ? std::nullopt : std::optional(speed_up_over(*base, record));
      });
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  return Figure{
      "speed-up", "Speed-up",
      "Further right is faster, on as many threads. A bar shows the noise within this run, and "
      "another run can differ by more.",
      dots.draw(ratio_axis("speed-up over " + input.baseline, range->low, range->high), 1)};
}

Chart peak_chart(const ChartInput& input) {
  const DotChart dots =
      dots_for(input.subjects, input.kernels, [](const Subject& /*subject*/, const Record& record) {
        const double share = 100 * share_of_peak(record).value_or(0);
        return share > 0 ? std::optional(Estimate{share, {share, share}}) : std::nullopt;
      });
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  return Figure{
      "peak", "Share of the peak bandwidth",
      "The peak is the speed of a pass that moves the same bytes and computes nothing. Near 100%, "
      "only a format with fewer bytes can be faster.",
      dots.draw(linear_axis("share of the peak bandwidth", std::max(range->high, 100.0), "%"),
                100)};
}

Chart scaling_chart(const ChartInput& input) {
  std::set<int> counts;
  for (const Subject& subject : input.subjects) counts.merge(subject.thread_counts());
  if (counts.size() < 2) return std::nullopt;
  const int fewest = *counts.begin();
  const double ideal = static_cast<double>(*counts.rbegin()) / fewest;
  Interval range{1, ideal};
  std::map<std::string, std::vector<Point>> curves;
  for (const Series& kernel : input.kernels) {
    curves[kernel.name] = scaling_curve(input.subjects, kernel.name, counts);
    for (const Point point : curves[kernel.name])
      range = {std::min(range.low, point.y), std::max(range.high, point.y)};
  }
  const Axis x = ratio_axis("threads", fewest, *counts.rbegin());
  const Axis y = ratio_axis(
      "speed-up over " + counted(static_cast<std::uint64_t>(fewest), "thread", "threads"),
      range.low, range.high);
  Plot plot(x, y, {input.kernels, Legend::Key::line});
  plot.guide({static_cast<double>(fewest), 1}, {static_cast<double>(*counts.rbegin()), ideal});
  for (const Series& kernel : input.kernels) {
    plot.line(curves[kernel.name], kernel);
    for (const Point point : curves[kernel.name])
      plot.marker(point, kernel, kernel.name + ": " + rounded(point.y));
  }
  return Figure{
      "scaling", "Thread scaling",
      "Each point is the geometric mean over the tensors. The grey dashed line is perfect scaling.",
      plot.drawing()};
}

Chart profile_chart(const ChartInput& input, const std::vector<Standing>& standings) {
  if ((input.subjects.size() < 2 && input.focus.empty()) || input.kernels.size() < 2)
    return std::nullopt;
  const auto lags_of = [&](const Series& kernel) {
    std::vector<double> lags = std::ranges::find(standings, kernel.name, &Standing::kernel)->lags;
    std::ranges::sort(lags);
    return lags;
  };
  double worst = 1;
  for (const Series& kernel : input.kernels) worst = std::max(worst, lags_of(kernel).back());
  const Axis x = ratio_axis("time as a multiple of the fastest kernel's", 1, worst * 1.02);
  Plot plot(x, linear_axis("share of the " + input.noun + 's', 100, "%"),
            {input.kernels, Legend::Key::line});
  for (const Series& kernel : input.kernels) {
    std::vector<Point> steps;
    double percent = 0;
    for (const double lag : lags_of(kernel)) {
      steps.push_back({lag, percent});
      percent += 100 / static_cast<double>(input.subjects.size());
      steps.push_back({lag, percent});
    }
    steps.push_back({x.high, percent});
    plot.line(steps, kernel);
    // A few markers tell the lines apart. One for each tensor would hide them.
    for (std::size_t i = 1; i < steps.size(); i += 2 * (steps.size() / 16 + 1))
      plot.marker(steps[i], kernel, kernel.name);
  }
  return Figure{
      "profile", "Performance profile",
      fmt::format(
          "A point at 2 and 80% means that on 80% of the {0}s, the kernel took at most twice as "
          "long as the fastest. A line that ends below 100% did not run on every {0}.",
          input.noun),
      plot.drawing()};
}

}  // namespace spbench::report
