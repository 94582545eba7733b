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

ComparisonSection::ComparisonSection(const Comparison& comparison)
    : comparison_(comparison), standings_(list_standings(comparison)) {}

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

Section ComparisonSection::section(bool is_appendix) const {
  Section whole{.title = comparison_.title, .file_prefix = comparison_.file_prefix};
  Table winners = winners_table(comparison_);
  Table times = times_table(comparison_, standings_);
  if (!is_appendix) {
    winners.name = "winners";
    times.name = "times";
  }
  whole.subsections.push_back({.title = "The winner on each " + comparison_.noun,
                               .is_open = !is_appendix,
                               .tables = {std::move(winners)}});
  if (std::vector<Table> tables = settings_tables(comparison_); !tables.empty())
    whole.subsections.push_back({.title = "The best setting on each " + comparison_.noun,
                                 .is_open = true,
                                 .tables = std::move(tables)});
  whole.subsections.push_back({.title = "Every kernel's time", .tables = {std::move(times)}});
  if (Table bounds = bounds_table(comparison_); !bounds.rows.empty())
    whole.subsections.push_back({.title = "What bounds each case", .tables = {std::move(bounds)}});
  if (!is_appendix)
    add_figures(whole.subsections.emplace_back(Section{.title = "Charts", .is_open = true}));
  return whole;
}

void ComparisonSection::add_figures(Section& section) const {
  const std::span<const Subject> subjects = comparison_.subjects;
  std::vector<std::string> kernels;
  for (const Standing& standing : standings_) kernels.push_back(standing.kernel);
  const ChartInput all{subjects, choose_series(kernels, comparison_.baseline, ""),
                       comparison_.baseline, comparison_.noun};
  if (all.kernels.size() < standings_.size()) {
    section.paragraphs.push_back(
        {fmt::format("The charts draw {} of the {} kernels, and leave out the slowest.",
                     all.kernels.size(), standings_.size())});
  }
  for (std::size_t first = 0; first < subjects.size(); first += subjects_in_a_chart) {
    ChartInput page = all;
    page.subjects = subjects.subspan(first, std::min(subjects_in_a_chart, subjects.size() - first));
    const std::string title = page.subjects.front().label + " to " + page.subjects.back().label;
    add_charts({speed_up_chart(page), peak_chart(page), bound_chart(page), phase_chart(page),
                roofline_chart(page)},
               first == 0 ? section : section.subsections.emplace_back(Section{title}));
  }
  add_charts({profile_chart(all, standings_), scaling_chart(all)}, section);
}

}  // namespace spbench::report
