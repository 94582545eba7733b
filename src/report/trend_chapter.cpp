#include "report/trend_chapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "report/chart_kinds.hpp"
#include "report/comparison_tables.hpp"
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

std::string change_of(const Step& step) { return percent_change(step.after / step.before, 0); }

bool is_worse(const Step& step, const Trend& trend) {
  return (step.after > step.before) != trend.metric.is_rate();
}

bool follows_time(const Trend& trend) { return trend.metric.name() == Metric().name(); }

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
  const std::string unit = trend.metric.name().ends_with("_ms") ? " (ms)" : "";
  Table table{fmt::format("Where a case's {} stepped to a new level, or the case was wrong or "
                          "failed. The newest come first.",
                          follows_time(trend) ? "time" : trend.metric.name()),
              {{trend.key},
               {"Case"},
               {"Before" + unit, number},
               {"After" + unit, number},
               {"Change", number},
               {"Note"}}};
  const auto value_text = [&](double value, const Record& record) {
    return with_noise_mark(rounded(value), trend.metric.uncertainty(record) && is_noisy(record),
                           table);
  };
  table.name = "steps";
  std::multimap<std::size_t, std::vector<Cell>, std::greater<>> newest_first;
  for (const auto& [name, own] : cases) {
    for (const Step& step : own.steps) {
      const std::size_t place = own.points[step.point].place;
      newest_first.insert({place,
                           {{short_value(trend.values[place])},
                            {with_caveats(name, *own.points[step.point].record)},
                            {value_text(step.before, *own.points[step.point - 1].record)},
                            {value_text(step.after, *own.points[step.point].record)},
                            {change_of(step), is_worse(step, trend) ? Tone::alert : Tone::plain},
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
  axis.has_words = true;
  const std::size_t stride = (count - 1) / most_ticks + 1;
  for (std::size_t place = (count - 1) % stride; place < count; place += stride)
    axis.ticks.emplace_back(static_cast<double>(place), short_value(trend.values[place]));
  return axis;
}

void mark_steps(const Trend& trend, const CaseTrend& own, Plot& plot) {
  for (const Step& step : own.steps) {
    const TrendPoint& point = own.points[step.point];
    const Point at{static_cast<double>(point.place), point.value};
    plot.ring(at, fmt::format("{} at {}", change_of(step), trend.values[point.place]));
    plot.label(at, change_of(step),
               step.after > step.before ? Plot::Side::above : Plot::Side::below);
  }
}

Figure trend_figure(const Trend& trend, const std::string& title,
                    std::span<const CaseTrend* const> cases) {
  const std::string y_title = follows_time(trend) ? "time of one call (ms)" : trend.metric.name();
  LineChart lines;
  Numbers numbers{{"kernel", trend.key, y_title}};
  for (const CaseTrend* own : cases) {
    const Record& record = *own->points.front().record;
    const std::string name =
        (record.variant.empty() ? record.name : name_with_setting(record)) + own->job;
    std::vector<Point> curve;
    for (const TrendPoint& point : own->points) {
      curve.push_back({static_cast<double>(point.place), point.value});
      numbers.rows.push_back({{name, trend.values[point.place]}, {point.value}});
    }
    lines.add({name, lines.series.size()}, std::move(curve));
  }
  const auto [low, high] = lines.range(&Point::y);
  // The margin leaves room for a step's label, and keeps mere noise from looking dramatic.
  const double margin = 1.1 * std::pow(high / low, 0.15);
  Plot plot = lines.plot(value_axis(trend), decimal_axis(y_title, low / margin, high * margin));
  for (const CaseTrend* own : cases) mark_steps(trend, *own, plot);
  return {title, title,
          fmt::format("{} is better. A ring marks a step.",
                      trend.metric.is_rate() ? "Higher" : "Lower"),
          plot.drawing(), std::move(numbers)};
}

/// The kernels that do the same work share a chart, as do the sizes of one Google benchmark.
std::string chart_title(const Record& record) {
  if (record.variant.empty()) return record.name.substr(0, record.name.find('/'));
  return fmt::format("{}, {}, {}", subject_name(record), comparison_name(record),
                     counted(static_cast<std::uint64_t>(record.threads), "thread", "threads"));
}

std::vector<Figure> trend_figures(const Trend& trend, const CaseTrends& cases) {
  std::map<std::string, std::vector<const CaseTrend*>> by_title;
  for (const auto& [name, own] : cases) {
    if (!own.points.empty()) by_title[chart_title(*own.points.front().record)].push_back(&own);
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
  std::size_t worse = 0;
  std::size_t better = 0;
  for (const auto& [name, own] : cases) {
    for (const Step& step : own.steps) ++(is_worse(step, trend) ? worse : better);
  }
  const std::string title = "History by " + trend.key;
  const Answer answer{
      title,
      worse + better == 0 ? "No steps" : counted(worse + better, "step", "steps"),
      {fmt::format("{} made a case {}, and {} made one {}.", counted(worse, "step", "steps"),
                   follows_time(trend) ? "slower" : "worse", better,
                   follows_time(trend) ? "faster" : "better"),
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
