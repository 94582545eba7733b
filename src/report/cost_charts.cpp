#include "report/cost_charts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

std::optional<Estimate> exactly(std::optional<double> value) {
  if (!(value > 0)) return std::nullopt;
  const double number = value.value_or(0);
  return Estimate{number, {number, number}};
}

/// Its time on the same tensor and threads in another comparison.
std::optional<double> time_in(const Comparison& comparison, const Subject& like,
                              const std::string& kernel) {
  const auto subject = std::ranges::find_if(comparison.subjects, [&](const Subject& other) {
    return other.tensor == like.tensor &&
           subject_name(other.all_cases.front()) == subject_name(like.all_cases.front());
  });
  const Record* record =
      subject == comparison.subjects.end() ? nullptr : subject->find(kernel, like.threads);
  return record == nullptr ? std::nullopt : record->compute_ms;
}

/// A point is left out unless it covers all the subjects, or the curves could not be compared.
std::vector<Point> time_against_k(std::span<const Comparison* const> widths,
                                  const std::vector<const Subject*>& subjects,
                                  const std::string& kernel) {
  std::vector<Point> curve;
  for (const Comparison* comparison : widths) {
    TensorMean times;
    bool is_whole = true;
    for (const Subject* subject : subjects) {
      const std::optional<double> ms = time_in(*comparison, *subject, kernel);
      is_whole = is_whole && ms;
      times.add(*subject, ms.value_or(1));
    }
    if (is_whole)
      curve.push_back({static_cast<double>(comparison->example().k.value_or(0)), times.value()});
  }
  return curve;
}

/// The first kernel's measure, as a geometric mean. Empty if it has none.
std::optional<double> mean_of_first(
    const ChartInput& input, const std::function<std::optional<double>(const Record&)>& measure) {
  TensorMean mean;
  for (const Subject& subject : input.subjects) {
    const Record* record = subject.find(input.kernels.front().name);
    if (record != nullptr && measure(*record) > 0) mean.add(subject, measure(*record).value_or(1));
  }
  return mean.empty() ? std::nullopt : std::optional(mean.value());
}

const char* if_averaged(const ChartInput& input) {
  return input.subjects.size() > 1 ? " in the geometric mean" : "";
}

std::optional<double> bytes_per_entry(const Record& record) {
  if (!record.format_bytes || !(record.nnz > 0U)) return std::nullopt;
  return static_cast<double>(*record.format_bytes) / static_cast<double>(record.nnz.value_or(1));
}

/// A kernel that came from the cache tells nothing of that.
std::optional<double> compiling_ms(std::span<const Subject> subjects, const std::string& kernel) {
  std::vector<double> times;
  for (const Subject& subject : subjects) {
    for (const int threads : subject.thread_counts()) {
      const Record* record = subject.find(kernel, threads);
      if (record != nullptr && record->compile_cached != true && record->compile_ms > 0)
        times.push_back(record->compile_ms.value_or(0));
    }
  }
  return times.empty() ? std::nullopt : std::optional(summarize(times).median);
}

}  // namespace

Chart ranks_chart(std::span<const Comparison* const> widths, const ChartInput& widest) {
  const std::string& first = widest.kernels.front().name;
  std::vector<const Subject*> subjects;
  for (const Subject& subject : widest.subjects) {
    if (time_against_k(widths, {&subject}, first).size() == widths.size())
      subjects.push_back(&subject);
  }
  if (widths.size() < 2 || subjects.empty() || !(widths.front()->example().k > 0U))
    return std::nullopt;
  LineChart lines;
  bool has_gaps = false;
  for (const Series& kernel : widest.kernels) {
    std::vector<Point> curve = time_against_k(widths, subjects, kernel.name);
    has_gaps = has_gaps || curve.size() < widths.size();
    lines.add(kernel, std::move(curve));
  }
  const std::vector<Point>& own = lines.curves.front();
  const bool is_rank = !widths.front()->example().rows;
  Axis x{is_rank ? "rank" : "k", own.front().x / 1.1, own.back().x * 1.1, true};
  for (const Point point : own) x.ticks.emplace_back(point.x, fmt::format("{}", point.x));
  const auto [low, high] = lines.range(&Point::y);
  const std::string caption = fmt::format(
      "Time against {} {}. From {} to {}, the time of {} changes by a factor of {:.2f}.{}", x.title,
      subjects.size() == 1
          ? "on " + subjects.front()->label
          : fmt::format("as a geometric mean over {} {}s", subjects.size(), widest.noun),
      own.front().x, own.back().x, first, own.back().y / own.front().y,
      has_gaps ? " A kernel has a point only where it ran on all of them." : "");
  return lines.figure(
      {"ranks", "Time against " + x.title, caption},
      lines.plot(x, decimal_axis(widths.front()->example().fit ? "time of one iteration (ms)"
                                                               : "time of one call (ms)",
                                 low, high)));
}

Chart memory_chart(const ChartInput& input) {
  const DotChart dots = dots_for(input, [](const Subject& /*subject*/, const Record& record) {
    return exactly(bytes_per_entry(record));
  });
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  const std::string& first = input.kernels.front().name;
  const std::optional<double> mean = mean_of_first(input, bytes_per_entry);
  const std::string finding = mean ? fmt::format("{} takes {} bytes for each entry{}.", first,
                                                 rounded(*mean), if_averaged(input))
                                   : first + " reports no size.";
  return dots.figure({"memory", "Memory", "The size of the stored tensor. " + finding},
                     decimal_axis("bytes for each entry", range->low, range->high));
}

Chart setup_chart(const ChartInput& input) {
  DotChart dots = dots_for(input, [](const Subject& /*subject*/, const Record& record) {
    return exactly(setup_ms(record));
  });
  std::vector<std::optional<Estimate>> compiling;
  for (const Series& kernel : input.kernels)
    compiling.push_back(exactly(compiling_ms(input.subjects, kernel.name)));
  if (std::ranges::any_of(compiling, [](const auto& dot) { return dot.has_value(); })) {
    dots.labels.emplace_back("compiling, if not cached");
    dots.rows.push_back(compiling);
  }
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  const std::string& first = input.kernels.front().name;
  const std::optional<double> calls = mean_of_first(input, [](const Record& record) {
    return setup_ms(record).value_or(0) / record.compute_ms.value_or(1);
  });
  const std::string finding = calls ? fmt::format("For {}, that takes as long as {} calls{}.",
                                                  first, rounded(*calls), if_averaged(input))
                                    : first + " reports none.";
  return dots.figure({"setup", "Set-up",
                      "The set-up of each tensor, from any reordering to assembling. " + finding},
                     decimal_axis("set-up time (ms)", range->low, range->high));
}

std::vector<Chart> tensor_scaling_charts(const ChartInput& input) {
  const std::string& first = input.kernels.front().name;
  std::set<int> counts = thread_counts_of(input.subjects);
  std::erase_if(counts, [&](int threads) {
    return std::ranges::none_of(input.subjects, [&](const Subject& subject) {
      return subject.find(first, threads) != nullptr;
    });
  });
  const std::vector<Point> mean = scaling_curve(input.subjects, first, counts);
  if (mean.size() < 2) return {};
  const FigureText text{
      "scaling", "Thread scaling",
      fmt::format("Thread scaling, with perfect scaling dashed in grey. {} is {:.2f} times as fast "
                  "on {} threads as on {}{}.",
                  first, mean.back().y, mean.back().x, mean.front().x, if_averaged(input))};
  std::vector<Chart> charts;
  for (std::size_t start = 0; start < input.subjects.size(); start += style_count) {
    LineChart lines{.series_noun = input.noun};
    for (std::size_t i = start; i < std::min(start + style_count, input.subjects.size()); ++i)
      lines.add({input.subjects[i].label, i - start},
                scaling_curve(input.subjects.subspan(i, 1), first, counts));
    charts.push_back(scaling_figure(text, lines));
  }
  return charts;
}

Chart convergence_chart(const Subject& subject, const std::vector<Series>& kernels) {
  LineChart lines;
  std::string objective = "fit";
  std::string first;
  for (const Series& kernel : kernels) {
    const Record* record = subject.find(kernel.name);
    if (record == nullptr) continue;
    if (record->log_likelihood) objective = "log-likelihood";
    std::vector<Point> curve;
    double ms = setup_ms(*record).value_or(0);
    for (const double value : record->history) {
      ms += record->compute_ms.value_or(0);
      if (std::isfinite(value)) curve.push_back({ms / 1000, value});
    }
    if (first.empty() && !curve.empty()) first = kernel.name;
    lines.add({kernel.name + (setup_ms(*record) ? "" : ", set-up unknown"), kernel.style},
              std::move(curve));
  }
  if (lines.curves.empty()) return std::nullopt;
  const auto [low, high] = lines.range(&Point::y);
  const auto [earliest, latest] = lines.range(&Point::x);
  const Point end = lines.curves.front().back();
  const std::string caption = fmt::format(
      "The {} on {} after each iteration. {} reaches {:.4g} "
      "after {} s.",
      objective, subject.label, first, end.y, rounded(end.x));
  return lines.figure({subject.label + " convergence", "Convergence on " + subject.label, caption},
                      lines.plot(decimal_axis("seconds since the set-up began", earliest, latest),
                                 span_axis(objective, low, high)));
}

}  // namespace spbench::report
