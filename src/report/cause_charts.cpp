#include "report/cause_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>

#include "base/lists.hpp"
#include "results/bounds.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

struct StackedBars {
  using Parts = std::array<double, causes.size()>;

  std::vector<std::string> labels;
  std::vector<Parts> bars;

  /// A case whose parts are all 0 gets no bar.
  StackedBars(const ChartInput& input, const std::function<Parts(const Record&)>& split) {
    for (const Subject& subject : input.subjects) {
      for (const std::string& kernel :
           axis<std::string>({subject.ranking().front(), subject.baseline})) {
        const Record* record = subject.find(kernel);
        const Parts parts = record == nullptr ? Parts{} : split(*record);
        if (!(total_of(parts) > 0)) continue;
        labels.push_back(subject.label + ": " + kernel);
        bars.push_back(parts);
      }
    }
  }

  static double total_of(const Parts& parts) {
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }

  Numbers numbers(const std::vector<std::string>& part_names, const char* unit) const {
    Numbers all{{"case"}};
    for (const std::string& name : part_names) all.headings.push_back(name + unit);
    for (std::size_t row = 0; row < bars.size(); ++row)
      all.rows.push_back(
          {{labels[row]}, {bars[row].begin(), bars[row].begin() + std::ssize(part_names)}});
    return all;
  }

  Plot draw(const Axis& x, const std::vector<std::string>& part_names) const {
    Legend legend{{}, Legend::Key::shade};
    for (const std::string& name : part_names)
      legend.series.push_back({name, legend.series.size()});
    Plot plot(x, Rows{labels, 20}, legend);
    for (std::size_t row = 0; row < bars.size(); ++row) {
      const auto top = static_cast<double>(row);
      double start = 0;
      for (std::size_t part = 0; part < part_names.size(); ++part) {
        const double share = bars[row].at(part) / total_of(bars[row]);
        plot.box({start, top + 0.17}, {start + 100 * share, top + 0.83}, part,
                 part_names[part] + ": " + percent(share));
        start += 100 * share;
      }
    }
    return plot;
  }
};

Axis share_axis(std::string title, double high) {
  return {std::move(title), 0, high, false, {{0, "0%"}, {50, "50%"}, {100, "100%"}}};
}

struct RooflineDot {
  Point at;
  const Series* series;
  const Subject* subject;
};

/// A roof is the rate of a kernel that moves its bytes at this many GB/s.
void draw_roof(double gbps, const Axis& x, const Axis& y, std::size_t number, Plot& plot) {
  const double from = std::max(x.low, y.low / gbps);
  const double to = std::min(x.high, y.high / gbps);
  if (from < to) plot.roof({from, from * gbps}, {to, to * gbps}, number);
}

/// A thin line joins the dots of one tensor, and the highest gets the tensor's name.
void draw_dots(const std::vector<RooflineDot>& dots, std::span<const Subject> subjects,
               Plot& plot) {
  std::vector<RooflineDot> highest;
  for (const Subject& subject : subjects) {
    std::vector<RooflineDot> own = dots;
    std::erase_if(own, [&](const RooflineDot& dot) { return dot.subject != &subject; });
    std::ranges::sort(own, {}, [](const RooflineDot& dot) { return dot.at.y; });
    for (std::size_t i = 1; i < own.size(); ++i) plot.tie(own[i - 1].at, own[i].at);
    if (!own.empty()) highest.push_back(own.back());
  }
  for (const auto& [at, series, subject] : dots)
    plot.marker(at, *series, subject->label + ": " + series->name);
  for (const RooflineDot& dot : highest) plot.name_point(dot.at, dot.subject->label);
}

}  // namespace

Chart phase_chart(const ChartInput& input) {
  const StackedBars stacks(input, [](const Record& record) {
    const std::optional<double> setup = setup_ms(record);
    if (!setup || !record.load_ms || !record.flatten_ms || !record.operand_ms)
      return StackedBars::Parts{};
    return StackedBars::Parts{*record.load_ms + *record.flatten_ms, *setup, *record.operand_ms,
                              record.compute_ms.value_or(0)};
  });
  if (stacks.bars.empty()) return std::nullopt;
  constexpr double with_room_for_totals = 128;
  const std::vector<std::string> phases{"load", "set-up", "operand", "compute"};
  Plot plot = stacks.draw(
      share_axis("share of the time from file to first answer", with_room_for_totals), phases);
  for (std::size_t row = 0; row < stacks.bars.size(); ++row) {
    const double ms = StackedBars::total_of(stacks.bars[row]);
    plot.label({100, static_cast<double>(row) + 0.5},
               ms < 1000 ? rounded(ms) + " ms" : rounded(ms / 1000) + " s");
  }
  return Figure{
      "phases", "From file to first answer",
      "Loading includes flattening, and the set-up is any reordering, packing and assembling. "
      "Compiling is left out, since a kernel is compiled once and then cached.",
      plot.drawing(), stacks.numbers(phases, " (ms)")};
}

Chart bound_chart(const ChartInput& input) {
  const StackedBars stacks(input, [](const Record& record) {
    StackedBars::Parts parts{};
    if (const std::optional<TimeSplit> split = split_time(record))
      std::ranges::transform(split->shares, parts.begin(),
                             [](auto share) { return share.value_or(0); });
    return parts;
  });
  if (stacks.bars.empty()) return std::nullopt;
  std::vector<std::string> headings;
  for (const Cause& cause : causes) headings.emplace_back(cause.heading);
  return Figure{"bounds", "What bounds each kernel", shares_legend,
                stacks.draw(share_axis("share of a call's time", 100), headings).drawing(),
                stacks.numbers(headings, "")};
}

Chart roofline_chart(const ChartInput& input) {
  std::vector<RooflineDot> dots;
  std::vector<double> streaming_gbps;
  std::vector<double> gathering_gbps;
  for (const Subject& subject : input.subjects) {
    for (const Series& kernel : input.kernels) {
      const Record* record = subject.find(kernel.name);
      if (record == nullptr || !(record->gflops > 0 && record->gbps > 0 && share_of_peak(*record)))
        continue;
      const double gflops = record->gflops.value_or(0);
      const double gbps = record->gbps.value_or(1);
      dots.push_back({{gflops / gbps, gflops}, &kernel, &subject});
      const double megabytes = gbps * subject.ms(kernel.name);
      streaming_gbps.push_back(megabytes / record->limit_ms.value_or(1));
      if (record->gather_limit_ms > 0)
        gathering_gbps.push_back(megabytes / record->gather_limit_ms.value_or(1));
    }
  }
  if (dots.empty()) return std::nullopt;
  const auto [least_x, most_x] =
      std::ranges::minmax(dots, {}, [](const RooflineDot& dot) { return dot.at.x; });
  const auto [least_y, most_y] =
      std::ranges::minmax(dots, {}, [](const RooflineDot& dot) { return dot.at.y; });
  const double peak = std::ranges::max(streaming_gbps);
  const Axis x = decimal_axis("floating-point operations for each byte moved", least_x.at.x / 1.2,
                              most_x.at.x * 1.2);
  const Axis y =
      decimal_axis("GFLOP/s", least_y.at.y / 1.2, std::max(most_y.at.y, peak * most_x.at.x) * 1.2);

  Legend legend{input.kernels};
  legend.roofs.push_back(fmt::format("streaming, {} GB/s", rounded(peak)));
  const double gathering = gathering_gbps.empty() ? 0 : summarize(gathering_gbps).median;
  if (gathering > 0)
    legend.roofs.push_back(fmt::format("with scattered reads, {} GB/s", rounded(gathering)));
  Plot plot(x, y, legend);
  draw_roof(peak, x, y, 0, plot);
  if (gathering > 0) draw_roof(gathering, x, y, 1, plot);
  draw_dots(dots, input.subjects, plot);
  Numbers numbers{{"tensor", "kernel", x.title, y.title}};
  for (const auto& [at, series, subject] : dots)
    numbers.rows.push_back({{subject->label, series->name}, {at.x, at.y}});
  return Figure{
      "roofline", "Roofline",
      "A thin line joins the kernels on one tensor. The streaming roof is the highest bandwidth "
      "measured on these cases, and the roof with scattered reads is their median.",
      plot.drawing(), std::move(numbers)};
}

}  // namespace spbench::report
