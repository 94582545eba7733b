#include "report/trend_chapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "report/comparison_tables.hpp"
#include "report/plot.hpp"
#include "report/survey.hpp"
#include "report/text_layout.hpp"
#include "results/build_stamps.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

using CaseTrends = std::map<std::string, CaseTrend>;

/// A commit's hash is cut as git cuts it.
std::string short_value(const std::string& value) {
  const bool is_hash =
      value.size() >= 32 && value.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? value.substr(0, 7) : value;
}

std::string change_of(const Step& step) {
  return percent_change(step.after_ms / step.before_ms, 0);
}

std::string note_on(const Step& step, const CaseTrend& trend) {
  const Record& before = *trend.points[step.point - 1].record;
  const Record& after = *trend.points[step.point].record;
  std::string note = step.point + 1 == trend.points.size() ? "No later run confirms it yet. " : "";
  const auto mention = [&](const char* what, const auto& field) {
    const std::optional<std::string> old_value = std::invoke(field, before);
    const std::optional<std::string> new_value = std::invoke(field, after);
    if (old_value && new_value && old_value != new_value) note += fmt::format("{} changed. ", what);
  };
  mention("The tensor", &Record::fingerprint);
  mention("The compiler", &Record::compiler);
  mention("The compiler flags", compiler_flags_of);
  mention("spbench's version", &Record::version);
  mention("spbench's commit", &Record::commit);
  return note.substr(0, note.size() - 1);
}

Table steps_table(const Trend& trend, const CaseTrends& cases) {
  constexpr Table::Kind number = Table::Kind::number;
  Table table{
      "Where a case's time stepped to a new level, or the case was wrong or failed. The newest "
      "come first.",
      {{trend.key},
       {"Case"},
       {"Before (ms)", number},
       {"After (ms)", number},
       {"Change", number},
       {"Note"}}};
  table.name = "steps";
  std::multimap<std::size_t, std::vector<Cell>, std::greater<>> newest_first;
  for (const auto& [name, own] : cases) {
    for (const Step& step : own.steps) {
      const std::size_t place = own.points[step.point].place;
      newest_first.insert(
          {place,
           {{short_value(trend.values[place])},
            {with_caveats(name, *own.points[step.point].record)},
            {with_noise_mark(rounded(step.before_ms), is_noisy(*own.points[step.point - 1].record),
                             table)},
            {with_noise_mark(rounded(step.after_ms), is_noisy(*own.points[step.point].record),
                             table)},
            {change_of(step), step.after_ms > step.before_ms ? Tone::alert : Tone::plain},
            {note_on(step, own)}}});
    }
    for (const auto& [place, record] : own.faults) {
      newest_first.insert({place,
                           {{short_value(trend.values[place])},
                            {name},
                            {},
                            {},
                            {std::string(name_of(record->status)), Tone::alert},
                            {}}});
    }
  }
  for (const auto& [place, row] : newest_first) table.rows.push_back(row);
  return table;
}

Axis value_axis(const Trend& trend) {
  double widest = 0;
  for (const std::string& value : trend.values)
    widest = std::max(widest, text_width(short_value(value)));
  const auto most_ticks = static_cast<std::size_t>(std::clamp(300 / (widest + 10), 2.0, 6.0));
  const std::size_t count = trend.values.size();
  Axis axis{trend.key, -0.5, static_cast<double>(count) - 0.5};
  const std::size_t stride = (count - 1) / most_ticks + 1;
  for (std::size_t place = (count - 1) % stride; place < count; place += stride)
    axis.ticks.emplace_back(static_cast<double>(place), short_value(trend.values[place]));
  return axis;
}

void draw_case(const Trend& trend, const CaseTrend& own, const Series& series, Plot& plot) {
  constexpr std::size_t most_markers = 30;
  std::vector<Point> curve;
  for (const TrendPoint& point : own.points)
    curve.push_back({static_cast<double>(point.place), point.ms});
  plot.line(curve, series);
  for (std::size_t i = 0; i < curve.size(); i += curve.size() / most_markers + 1)
    plot.marker(curve[i], series,
                fmt::format("{}: {} ms", trend.values[own.points[i].place], rounded(curve[i].y)));
  for (const Step& step : own.steps) {
    plot.ring(curve[step.point],
              fmt::format("{} at {}", change_of(step), trend.values[own.points[step.point].place]));
    plot.label(curve[step.point], change_of(step),
               step.after_ms > step.before_ms ? Plot::Side::above : Plot::Side::below);
  }
}

Figure trend_figure(const Trend& trend, const std::string& title,
                    std::span<const CaseTrend* const> cases) {
  Legend legend{{}, Legend::Key::line};
  double low = HUGE_VAL;
  double high = 0;
  for (const CaseTrend* own : cases) {
    legend.series.push_back(
        {name_with_setting(*own->points.front().record) + own->job, legend.series.size()});
    low = std::min(low, std::ranges::min(own->points, {}, &TrendPoint::ms).ms);
    high = std::max(high, std::ranges::max(own->points, {}, &TrendPoint::ms).ms);
  }
  // The margin leaves room for a step's label, and keeps mere noise from looking dramatic.
  const double margin = 1.1 * std::pow(high / low, 0.15);
  Plot plot(value_axis(trend), decimal_axis("time of one call (ms)", low / margin, high * margin),
            legend);
  for (std::size_t i = 0; i < cases.size(); ++i)
    draw_case(trend, *cases[i], legend.series[i], plot);
  return {title, title, "Lower is faster. A ring marks a step.", plot.drawing()};
}

/// The kernels that do the same work share a chart.
std::vector<Figure> trend_figures(const Trend& trend, const CaseTrends& cases) {
  std::map<std::string, std::vector<const CaseTrend*>> by_title;
  for (const auto& [name, own] : cases) {
    if (own.points.empty()) continue;
    const Record& record = *own.points.front().record;
    by_title[fmt::format("{}, {}, {}", subject_name(record), comparison_name(record),
                         counted(static_cast<std::uint64_t>(record.threads), "thread", "threads"))]
        .push_back(&own);
  }
  std::vector<Figure> figures;
  for (const auto& [title, group] : by_title) {
    for (std::size_t first = 0; first < group.size(); first += style_count)
      figures.push_back(trend_figure(
          trend, title,
          std::span(group).subspan(first, std::min(style_count, group.size() - first))));
  }
  return figures;
}

}  // namespace

Chapter trend_chapter(const Trend& trend, const std::string& processor) {
  const CaseTrends& cases = trend.cases.at(processor);
  std::size_t slower = 0;
  std::size_t faster = 0;
  for (const auto& [name, own] : cases) {
    for (const Step& step : own.steps) ++(step.after_ms > step.before_ms ? slower : faster);
  }
  const std::string title = "History by " + trend.key;
  const Answer answer{
      title,
      slower + faster == 0 ? "No steps" : counted(slower + faster, "step", "steps"),
      {fmt::format("{} made a case slower, and {} made one faster.",
                   counted(slower, "step", "steps"), faster),
       fmt::format("It covers {} at {} of {}.", counted(cases.size(), "case", "cases"),
                   counted(trend.values.size(), "value", "values"), trend.key)}};
  Section section{.title = title,
                  .is_open = true,
                  .figures = trend_figures(trend, cases),
                  .file_prefix = "trend"};
  if (Table steps = steps_table(trend, cases); !steps.rows.empty())
    section.tables.push_back(std::move(steps));
  return {processor, {answer}, {std::move(section)}};
}

}  // namespace spbench::report
