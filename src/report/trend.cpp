#include "report/trend.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/parse.hpp"
#include "base/timing/statistics.hpp"
#include "report/builds.hpp"
#include "results/build_stamps.hpp"
#include "results/labels.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

double median_value(std::span<const TrendPoint> points) {
  std::vector<double> values;
  for (const TrendPoint& point : points) values.push_back(point.value);
  return summarize(values).median;
}

/// The logarithm of the smallest ratio that counts as a step.
double step_limit(std::span<const TrendPoint> points) {
  // In a short history, steps cannot be told from scatter.
  constexpr std::size_t long_history = 6;
  if (points.size() < long_history) return std::log(1.1);
  // Most neighbours are on one level, so the median of their differences is a measure of the noise
  // that the steps hardly touch. It is about one standard deviation of a point.
  std::vector<double> differences;
  for (std::size_t i = 1; i < points.size(); ++i)
    differences.push_back(std::abs(std::log(points[i].value / points[i - 1].value)));
  std::ranges::sort(differences);
  return std::max(std::log(1.05), 4 * differences[(differences.size() - 1) / 2]);
}

std::optional<std::string> label_value(const Record& record, const std::string& key) {
  const Labels labels = labels_of(record);
  if (labels.contains(key)) return labels.at(key);
  return key == "time" ? record.time : std::nullopt;
}

[[noreturn]] void refuse_missing_label(const std::vector<SavedResults>& files,
                                       const std::string& key) {
  std::set<std::string> keys;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      for (const auto& label : labels_of(record)) keys.insert(label.first);
    }
  }
  throw InputError(fmt::format(
      "--trend: no record has the label {}; {}", excerpt(key),
      keys.empty() ? fmt::format("store it with spbench run --label {0}=VALUE or Google "
                                 "Benchmark's --benchmark_context={0}=VALUE, or use --trend time",
                                 key)
                   : fmt::format("the labels are {}", fmt::join(keys, ", "))));
}

std::vector<std::string> ordered_values(const std::vector<SavedResults>& files,
                                        const std::string& key) {
  std::vector<std::string> values;
  std::map<std::string, std::string> first_times;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      const std::optional<std::string> value = label_value(record, key);
      if (!value) continue;
      const auto [first, is_new] = first_times.emplace(*value, record.time.value_or(""));
      if (is_new) values.push_back(*value);
      first->second = std::min(first->second, record.time.value_or(""));
    }
  }
  std::ranges::stable_sort(values, {},
                           [&](const std::string& value) { return first_times[value]; });
  // A version such as 1.10 is no decimal fraction.
  const auto as_whole = [](const std::string& value) {
    return value.find_first_not_of("-0123456789") == std::string::npos ? try_number<double>(value)
                                                                       : std::nullopt;
  };
  if (std::ranges::all_of(values,
                          [&](const std::string& value) { return as_whole(value).has_value(); }))
    std::ranges::stable_sort(values, {}, as_whole);
  return values;
}

using RunsByPlace = std::map<std::size_t, std::vector<const Record*>>;

Labels labels_and_compiler(const Record& record) {
  Labels labels = labels_of(record);
  if (record.compiler) labels.emplace("compiler", *record.compiler);
  if (const auto flags = compiler_flags_of(record); flags && !flags->empty())
    labels.emplace("flags", *flags);
  if (const std::string build = plugin_build_of(record); !build.empty())
    labels.emplace("build", build);
  return labels;
}

/// CI may run a case in several jobs for each commit, as with two compilers. Each job gets a
/// history of its own, named after what tells the jobs apart.
std::map<std::string, RunsByPlace> split_into_jobs(const RunsByPlace& runs_by_place) {
  std::set<std::string> telling_keys;
  for (const auto& [place, runs] : runs_by_place) {
    std::map<std::string, std::map<std::string, std::size_t>> counts;
    for (const Record* run : runs) {
      for (const auto& [key, value] : labels_and_compiler(*run)) ++counts[key][value];
    }
    for (const auto& [key, by_value] : counts) {
      if (by_value.begin()->second < runs.size()) telling_keys.insert(key);
    }
  }
  std::map<std::string, RunsByPlace> jobs;
  for (const auto& [place, runs] : runs_by_place) {
    for (const Record* run : runs) {
      std::string job;
      for (const auto& [key, value] : labels_and_compiler(*run)) {
        if (telling_keys.contains(key)) job += fmt::format(" {}={}", key, value);
      }
      jobs[job][place].push_back(run);
    }
  }
  return jobs;
}

/// A few stray samples widen the interval on their own side only, and leave the median sound.
double steady_noise(const Record& run, const Metric& metric) {
  if (!metric.uncertainty(run)) return 0;
  const double ms = run.compute_ms.value_or(1);
  return std::min(ms - run.compute_lo_ms.value_or(ms), run.compute_hi_ms.value_or(ms) - ms) / ms;
}

/// Empty unless it is above 0. Finding a kernel in the cache is not compiling it.
std::optional<double> measured(const Record& run, const Metric& metric) {
  const bool is_cached = metric.name() == "compile_ms" && run.compile_cached == true;
  return run.status == Status::ok && !is_cached && metric.of(run) > 0 ? metric.of(run)
                                                                      : std::nullopt;
}

CaseTrend follow_case(const RunsByPlace& runs_by_place, const Metric& metric) {
  CaseTrend trend;
  for (const auto& [place, runs] : runs_by_place) {
    std::vector<TrendPoint> own;
    for (const Record* run : runs) {
      if (is_fault(*run)) trend.faults[place] = run;
      if (const auto value = measured(*run, metric))
        own.push_back({place, *value, steady_noise(*run, metric), run});
    }
    if (!own.empty()) trend.points.emplace_back(own.front()).value = median_value(own);
  }
  trend.steps = find_steps(trend.points, metric.is_exact());
  return trend;
}

std::vector<Step> find_changes(std::span<const TrendPoint> points) {
  std::vector<Step> steps;
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (points[i].value != points[i - 1].value)
      steps.push_back({i, points[i - 1].value, points[i].value});
  }
  return steps;
}

}  // namespace

std::vector<Step> find_steps(std::span<const TrendPoint> points, bool are_exact) {
  if (are_exact) return find_changes(points);
  constexpr std::size_t window = 5;
  const double limit = step_limit(points);
  std::vector<Step> steps;
  std::size_t level_start = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const std::size_t from = std::max(level_start, i - std::min(i, window));
    const double before = median_value(points.subspan(from, i - from));
    const double direction = points[i].value > before ? 1 : -1;
    const auto has_moved = [&](const TrendPoint& point) {
      return direction * std::log(point.value / before) >
             std::max(limit, point.noise + points[i - 1].noise);
    };
    const auto witnesses = points.subspan(i, std::min<std::size_t>(2, points.size() - i));
    const bool is_spike =
        std::log(witnesses.back().value / before) / std::log(points[i].value / before) < 0.5;
    if (is_spike || !std::ranges::all_of(witnesses, has_moved)) continue;
    // The new level is that of the points which stay near the first one.
    std::size_t end = i + 1;
    while (end < std::min(points.size(), i + window) &&
           std::abs(std::log(points[end].value / points[i].value)) <= limit)
      ++end;
    steps.push_back({i, before, median_value(points.subspan(i, end - i))});
    level_start = i;
  }
  return steps;
}

Trend::Trend(const std::vector<SavedResults>& files, std::string label_key, Metric followed)
    : key(std::move(label_key)), metric(std::move(followed)), values(ordered_values(files, key)) {
  if (values.empty()) refuse_missing_label(files, key);
  const auto has_metric = [&](const Record& record) {
    return measured(record, metric) || is_fault(record);
  };
  if (std::ranges::none_of(records_of(files), has_metric))
    throw InputError(fmt::format("--trend: no record has a measured {}", metric.name()));
  std::map<std::string, std::size_t> places;
  for (const std::string& value : values) places.emplace(value, places.size());
  std::map<std::pair<std::string, std::string>, RunsByPlace> runs;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      const std::optional<std::string> value = label_value(record, key);
      if (value && !is_step(record))
        runs[{processor_of(record), record.name}][places[*value]].push_back(&record);
      unlabelled += value ? 0 : 1;
    }
  }
  for (const auto& [identity, own] : runs) {
    for (const auto& [job, runs_of_job] : split_into_jobs(own))
      (cases[identity.first][identity.second + job] = follow_case(runs_of_job, metric)).job = job;
  }
}

std::vector<SavedResults> Trend::latest_of(const std::vector<SavedResults>& files) const {
  std::vector<SavedResults> latest = files;
  for (SavedResults& file : latest)
    std::erase_if(file.records, [&](const Record& record) {
      return label_value(record, key) != values.back() || record.variant.empty();
    });
  return latest;
}

}  // namespace spbench::report
