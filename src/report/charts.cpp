#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "results/ranking.hpp"
#include "results/statistics.hpp"

namespace spbench::report {
namespace {

constexpr double line_chart_height = 230;

struct Estimate {
  double value;
  Interval interval;
};

using Measure = std::function<std::optional<Estimate>(const Subject&, const Record&)>;

struct Dots {
  struct Dot {
    Estimate estimate;
    double y;
    const Series* series;
  };

  std::vector<std::string> labels;
  std::vector<Dot> dots;
  Interval range{1, 1};

  /// A row a subject, in which each kernel has a line of its own.
  Dots(const ChartInput& input, const Measure& measure) {
    for (const Subject& subject : input.subjects) {
      double lane = 0;
      for (const Series& kernel : input.kernels) {
        const double y = static_cast<double>(labels.size()) +
                         ++lane / static_cast<double>(input.kernels.size() + 1);
        const Record* record = subject.find(kernel.name);
        const auto estimate = record == nullptr ? std::nullopt : measure(subject, *record);
        if (!estimate) continue;
        dots.push_back({*estimate, y, &kernel});
        range = {std::min(range.low, estimate->interval.low),
                 std::max(range.high, estimate->interval.high)};
      }
      labels.push_back(subject.label);
    }
  }

  std::string draw(const ChartInput& input, const Axis& axis, double reference) const {
    if (dots.empty()) return "";
    const auto rows = static_cast<double>(labels.size());
    Plot plot(axis, row_axis(labels), rows * (16 + 5 * static_cast<double>(input.kernels.size())),
              input.kernels);
    plot.guide({reference, 0}, {reference, rows});
    for (const auto& [estimate, y, series] : dots) {
      plot.line({{estimate.interval.low, y}, {estimate.interval.high, y}}, *series);
      plot.marker({estimate.value, y}, *series, series->name + ": " + rounded(estimate.value));
    }
    return plot.svg(axis.title);
  }
};

Interval times_of(const Record& record) {
  const double ms = record.compute_ms.value_or(0);
  return {record.compute_lo_ms > 0 ? *record.compute_lo_ms : ms,
          record.compute_hi_ms > 0 ? *record.compute_hi_ms : ms};
}

constexpr std::array<std::pair<const char*, std::optional<double> Record::*>, 8> phases{
    {{"load", &Record::load_ms},
     {"flatten", &Record::flatten_ms},
     {"pack", &Record::pack_ms},
     {"compile", &Record::compile_ms},
     {"operand", &Record::operand_ms},
     {"assemble", &Record::assemble_ms},
     {"compute", &Record::compute_ms},
     {"reorder", &Record::reorder_ms}}};

void draw_phases(const Record& record, double row, Plot& plot) {
  double total = 0;
  for (const auto& [name, field] : phases) total += (record.*field).value_or(0);
  double start = 0;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const double ms = (record.*phases[i].second).value_or(0);
    const double end = start + 100 * ms / total;
    plot.box({start, row + 0.15}, {end, row + 0.85}, palette.at(i),
             fmt::format("{}: {} ms", phases[i].first, rounded(ms)));
    start = end;
  }
  plot.label({100, row + 0.5}, rounded(total) + " ms");
}

std::vector<Point> scaling_curve(std::span<const Subject> subjects, const std::string& kernel,
                                 const std::set<int>& counts) {
  std::vector<Point> curve;
  for (const int threads : counts) {
    std::vector<double> gains;
    for (const Subject& subject : subjects) {
      const Record* start = subject.find(kernel, *counts.begin());
      const Record* here = subject.find(kernel, threads);
      if (start != nullptr && here != nullptr)
        gains.push_back(start->compute_ms.value_or(1) / here->compute_ms.value_or(1));
    }
    if (!gains.empty()) curve.push_back({static_cast<double>(threads), geometric_mean(gains)});
  }
  return curve;
}

}  // namespace

std::string speed_up_chart(const ChartInput& input) {
  ChartInput others = input;
  std::erase_if(others.kernels,
                [&](const Series& kernel) { return kernel.name == input.baseline; });
  const Dots dots(others,
                  [&](const Subject& subject, const Record& record) -> std::optional<Estimate> {
                    const Record* base = subject.find(input.baseline);
                    if (base == nullptr) return std::nullopt;
                    return Estimate{subject.ms(input.baseline) / record.compute_ms.value_or(1),
                                    {times_of(*base).low / times_of(record).high,
                                     times_of(*base).high / times_of(record).low}};
                  });
  return dots.draw(
      others, ratio_axis("speed-up over " + input.baseline, dots.range.low, dots.range.high), 1);
}

std::string limit_chart(const ChartInput& input) {
  const Dots dots(input,
                  [](const Subject& /*subject*/, const Record& record) -> std::optional<Estimate> {
                    if (!(record.limit_ms > 0)) return std::nullopt;
                    const double percent =
                        std::min(100 * *record.limit_ms / record.compute_ms.value_or(1), 1e6);
                    return Estimate{percent, {percent, percent}};
                  });
  return dots.draw(
      input, linear_axis("share of the streaming limit", std::max(dots.range.high, 100.0), "%"),
      100);
}

std::string phase_chart(const ChartInput& input) {
  std::vector<std::string> labels;
  std::vector<Record> bars;
  for (const Subject& subject : input.subjects) {
    std::vector<std::string> kernels{subject.ranking().front()};
    if (kernels.front() != input.baseline && subject.find(input.baseline) != nullptr)
      kernels.push_back(input.baseline);
    for (const std::string& kernel : kernels) {
      labels.push_back(subject.label + ": " + kernel);
      bars.emplace_back(*subject.find(kernel)).compile_ms = compile_ms_of(subject, kernel);
    }
  }
  std::vector<Series> legend;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (std::ranges::any_of(bars,
                            [&](const Record& bar) { return (bar.*phases[i].second).has_value(); }))
      legend.push_back({phases[i].first, i});
  }
  Axis axis = linear_axis("share of the time from file to first answer", 100, "%");
  axis.high = 122;  // Room for the totals.
  Plot plot(axis, row_axis(labels), 20 * static_cast<double>(labels.size()), legend,
            Plot::Key::swatch);
  for (std::size_t row = 0; row < bars.size(); ++row)
    draw_phases(bars[row], static_cast<double>(row), plot);
  return plot.svg(axis.title);
}

std::string scaling_chart(const ChartInput& input) {
  std::set<int> counts;
  for (const Subject& subject : input.subjects) counts.merge(subject.thread_counts());
  if (counts.size() < 2) return "";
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
  const Axis y =
      ratio_axis(fmt::format("speed-up over its own time on {}", fewest), range.low, range.high);
  Plot plot(x, y, line_chart_height, input.kernels);
  plot.guide({static_cast<double>(fewest), 1}, {static_cast<double>(*counts.rbegin()), ideal});
  for (const Series& kernel : input.kernels) {
    plot.line(curves[kernel.name], kernel);
    for (const Point point : curves[kernel.name])
      plot.marker(point, kernel, kernel.name + ": " + rounded(point.y));
  }
  return plot.svg("thread scaling");
}

std::string profile_chart(const ChartInput& input, const std::vector<Standing>& standings) {
  if (input.subjects.size() < 2 || input.kernels.size() < 2) return "";
  const auto lags_of = [&](const Series& kernel) {
    std::vector<double> lags = std::ranges::find(standings, kernel.name, &Standing::kernel)->lags;
    std::ranges::sort(lags);
    return lags;
  };
  double worst = 1;
  for (const Series& kernel : input.kernels) worst = std::max(worst, lags_of(kernel).back());
  const Axis x = ratio_axis("within this factor of the fastest kernel", 1, worst);
  Plot plot(x, linear_axis("share of the tensors", 100, "%"), line_chart_height, input.kernels);
  for (const Series& kernel : input.kernels) {
    std::vector<Point> steps;
    double percent = 0;
    for (const double lag : lags_of(kernel)) {
      steps.push_back({lag, percent});
      percent += 100 / static_cast<double>(input.subjects.size());
      steps.push_back({lag, percent});
    }
    // A few markers tell the lines apart, where one a tensor would hide them.
    for (std::size_t i = 1; i < steps.size(); i += 2 * (steps.size() / 16 + 1))
      plot.marker(steps[i], kernel, kernel.name);
    steps.push_back({x.high, percent});
    plot.line(steps, kernel);
  }
  return plot.svg("performance profile");
}

}  // namespace spbench::report
