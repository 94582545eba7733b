#include "report/comparison_section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/cause_charts.hpp"
#include "report/comparison_tables.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

constexpr std::size_t subjects_in_a_chart = 10;

/// The kernel in focus, the best others and the baseline. Each other one has the style that its
/// name suggests if that is free, so that it mostly keeps its colour from one comparison to the
/// next.
std::vector<Series> choose_series(const std::vector<Standing>& standings,
                                  const std::string& baseline, const std::string& focus) {
  const auto was_timed = [&](const std::string& kernel) {
    return std::ranges::count(standings, kernel, &Standing::kernel) > 0;
  };
  constexpr std::size_t baseline_style = style_count - 1;
  std::vector<Series> series;
  if (focus != baseline && was_timed(focus)) series.push_back({focus, 0});
  for (const Standing& standing : standings) {
    if (standing.kernel == baseline || standing.kernel == focus || series.size() == baseline_style)
      continue;
    std::size_t style = 0;
    for (const char c : standing.kernel)
      style = (style * 7 + static_cast<unsigned char>(c)) % baseline_style;
    while (std::ranges::count(series, style, &Series::style) > 0)
      style = (style + 1) % baseline_style;
    series.push_back({standing.kernel, style});
  }
  if (was_timed(baseline)) series.push_back({baseline, baseline_style});
  return series;
}

void add_charts(std::vector<Chart> charts, Section& section) {
  for (Chart& chart : charts) {
    if (chart) section.figures.push_back(std::move(*chart));
  }
}

}  // namespace

ComparisonSection::ComparisonSection(const Comparison& comparison, std::string focus)
    : comparison_(comparison), focus_(std::move(focus)), standings_(list_standings(comparison)) {}

Answer ComparisonSection::advice() const {
  const Standing& best = standings_.front();
  const std::size_t subjects = comparison_.subjects.size();
  std::vector<std::string> lines;
  if (standings_.size() == 1) {
    lines.emplace_back("It is the only kernel that was timed, so this says nothing of the others.");
  } else {
    lines.push_back(fmt::format("The fastest of {} kernels on {} of {}.", standings_.size(),
                                best.wins, comparison_.count_subjects()));
    if (best.speed_up && best.kernel != comparison_.baseline) {
      lines.push_back(fmt::format("{:.2f} times as fast as {}{}.", *best.speed_up,
                                  comparison_.baseline,
                                  subjects > 1 ? ", in the geometric mean" : ""));
    }
    if (best.payback_calls) {
      const auto calls = static_cast<std::uint64_t>(std::ceil(*best.payback_calls));
      lines.push_back(fmt::format(
          "{}{}.",
          calls == 0 ? "Its set-up takes no longer"
                     : "Its longer set-up is repaid after " + counted(calls, "call", "calls"),
          subjects > 1 ? ", on the median " + comparison_.noun : ""));
    }
    lines.push_back(exceptions());
    lines.push_back(fmt::format("Next best: {}.", standings_[1].kernel));
  }
  if (const auto noise = describe_noise(comparison_)) lines.push_back(*noise);
  if (!comparison_.faulty_kernels.empty())
    lines.push_back(fmt::format("Do not trust {}, which gave a wrong result or failed here.",
                                fmt::join(comparison_.faulty_kernels, ", ")));
  return {comparison_.title, best.kernel, lines};
}

std::string ComparisonSection::exceptions() const {
  constexpr std::size_t most_named = 3;
  const std::string& best = standings_.front().kernel;
  std::vector<std::string> cases;
  for (const Subject& subject : comparison_.subjects) {
    const std::vector<std::string> ranking = subject.ranking();
    const auto sound = std::ranges::find_if(ranking, [&](const std::string& kernel) {
      return !comparison_.faulty_kernels.contains(kernel);
    });
    if (sound == ranking.end()) continue;
    const std::string& winner = *sound;
    if (subject.find(best) == nullptr) {
      cases.push_back(fmt::format("{} on {} ({} has no time there)", winner, subject.label, best));
    } else if (const double lag = subject.ms(best) / subject.ms(winner);
               lag > lag_worth_telling &&
               gap_between(*subject.find(winner), *subject.find(best)) == Gap::clear) {
      cases.push_back(fmt::format("{} on {} ({:.2f} times as fast)", winner, subject.label, lag));
    }
  }
  if (cases.empty())
    return "No other kernel clearly beats it by over 10% on any " + comparison_.noun + '.';
  const std::size_t more = cases.size() - std::min(cases.size(), most_named);
  cases.resize(cases.size() - more);
  return fmt::format("But take {}{}.", fmt::join(cases, ", "),
                     more > 0 ? fmt::format(", and others on {} more", more) : "");
}

Section ComparisonSection::section() const {
  Section whole{.title = comparison_.title, .file_prefix = comparison_.file_prefix};
  Table winners = winners_table(comparison_);
  // A paper about one kernel has a table of its own in place of the winners.
  if (focus_.empty()) winners.name = "winners";
  whole.subsections.push_back({.title = "The winner on each " + comparison_.noun,
                               .is_open = true,
                               .tables = {std::move(winners)}});
  if (std::vector<Table> tables = settings_tables(comparison_); !tables.empty())
    whole.subsections.push_back({.title = "The best setting on each " + comparison_.noun,
                                 .is_open = true,
                                 .tables = std::move(tables)});
  whole.subsections.push_back(
      {.title = "Every kernel's time", .tables = {times_table(comparison_, standings_)}});
  if (Table bounds = bounds_table(comparison_); !bounds.rows.empty())
    whole.subsections.push_back({.title = "What bounds each case", .tables = {std::move(bounds)}});
  add_figures(whole.subsections.emplace_back(Section{.title = "Charts", .is_open = true}));
  return whole;
}

void ComparisonSection::add_figures(Section& section) const {
  const std::span<const Subject> subjects = comparison_.subjects;
  const ChartInput all{subjects, choose_series(standings_, comparison_.baseline, focus_),
                       comparison_.baseline, comparison_.noun, focus_};
  if (all.kernels.size() < standings_.size()) {
    section.paragraphs.push_back(
        {fmt::format("The charts draw {} of the {} kernels, and leave out the slowest.",
                     all.kernels.size(), standings_.size())});
  }
  for (std::size_t first = 0; first < subjects.size(); first += subjects_in_a_chart) {
    ChartInput page = all;
    page.subjects = subjects.subspan(first, std::min(subjects_in_a_chart, subjects.size() - first));
    const std::string title = page.subjects.front().label + " to " + page.subjects.back().label;
    add_charts({speed_up_chart(page), peak_chart(page), bound_chart(page), phase_chart(page)},
               first == 0 ? section : section.subsections.emplace_back(Section{title}));
  }
  add_charts({profile_chart(all, standings_), roofline_chart(all), scaling_chart(all)}, section);
}

}  // namespace spbench::report
