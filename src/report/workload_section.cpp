#include "report/workload_section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/charts.hpp"
#include "report/html.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

/// The palette's last colour is too pale for a line.
constexpr std::size_t most_drawn = palette.size() - 1;
constexpr std::size_t subjects_a_chart = 10;
constexpr double lag_worth_telling = 1.1;

bool is_within_noise(const Record& faster, const Record& slower) {
  return faster.compute_hi_ms && slower.compute_lo_ms &&
         *faster.compute_hi_ms >= *slower.compute_lo_ms;
}

/// The best kernels and the baseline. Each has the style that its name suggests if that is free,
/// so that it mostly keeps its colour from one workload to the next.
std::vector<Series> choose_series(const std::vector<Standing>& standings,
                                  const std::string& baseline) {
  const bool has_baseline = std::ranges::count(standings, baseline, &Standing::kernel) > 0;
  constexpr std::size_t baseline_style = most_drawn - 1;
  std::vector<Series> series;
  for (const Standing& standing : standings) {
    if (standing.kernel == baseline || series.size() == baseline_style) continue;
    std::size_t style = 0;
    for (const char c : standing.kernel)
      style = (style * 7 + static_cast<unsigned char>(c)) % baseline_style;
    while (std::ranges::count(series, style, &Series::style) > 0)
      style = (style + 1) % baseline_style;
    series.push_back({standing.kernel, style});
  }
  if (has_baseline) series.push_back({baseline, baseline_style});
  return series;
}

std::string figure(const std::string& title, const std::string& caption, const std::string& svg) {
  if (svg.empty()) return "";
  return element("figure",
                 element("h4", escape(title)) + svg + element("figcaption", escape(caption))) +
         '\n';
}

std::string subject_figures(const ChartInput& input) {
  return figure("Speed-up",
                "At equal threads. A bar spans what the two medians' 95% intervals allow; another "
                "run can differ by more.",
                speed_up_chart(input)) +
         figure("Distance from the limit",
                "The time of a plain pass over the format's bytes, as a share of the kernel's. "
                "Near 100%, only fewer bytes can be faster.",
                limit_chart(input)) +
         figure("From file to first answer",
                "For the winner and the baseline. A kernel that was cached shows only its loading "
                "as compile.",
                phase_chart(input));
}

const char* shade_of(double lag) {
  if (lag <= 1) return "best";
  if (lag <= lag_worth_telling) return "close";
  return lag <= 2 ? "" : "far";
}

}  // namespace

WorkloadSection::WorkloadSection(const Workload& workload, std::string baseline)
    : workload_(workload),
      baseline_(std::move(baseline)),
      standings_(list_standings(workload, baseline_)) {}

std::string WorkloadSection::advice() const {
  const Standing& best = standings_.front();
  const std::size_t subjects = workload_.subjects.size();
  std::vector<std::string> lines;
  if (standings_.size() == 1) {
    lines.emplace_back("It is the only kernel that was timed, so this says nothing of the others.");
  } else {
    lines.push_back(fmt::format("The fastest of {} kernels on {} of {}.", standings_.size(),
                                best.wins, counted(subjects, "tensor", "tensors")));
    if (best.speed_up && best.kernel != baseline_) {
      lines.push_back(fmt::format("{:.2f} times as fast as {}{}.", *best.speed_up, baseline_,
                                  subjects > 1 ? ", in the geometric mean" : ""));
    }
    if (best.payback_calls)
      lines.push_back(
          fmt::format("Packing and compiling pay after about {:.0f} calls.", *best.payback_calls));
    lines.push_back(exceptions());
    lines.push_back(fmt::format("Next best: {}.", standings_[1].kernel));
  }
  if (!workload_.faulty_kernels.empty())
    lines.push_back(fmt::format("Do not trust {}: wrong or failed here.",
                                fmt::join(workload_.faulty_kernels, ", ")));
  std::string items;
  for (const std::string& line : lines) items += line.empty() ? "" : element("li", escape(line));
  return element("p", escape(best.kernel), "pick") + element("ul", items);
}

std::string WorkloadSection::exceptions() const {
  constexpr std::size_t most_named = 3;
  const std::string& best = standings_.front().kernel;
  std::vector<std::string> cases;
  for (const Subject& subject : workload_.subjects) {
    const std::vector<std::string> ranking = subject.ranking();
    const auto sound = std::ranges::find_if(ranking, [&](const std::string& kernel) {
      return !workload_.faulty_kernels.contains(kernel);
    });
    if (sound == ranking.end()) continue;
    const std::string& winner = *sound;
    if (subject.find(best) == nullptr) {
      cases.push_back(fmt::format("{} on {} ({} has no time there)", winner, subject.label, best));
    } else if (const double lag = subject.ms(best) / subject.ms(winner);
               lag > lag_worth_telling &&
               !is_within_noise(*subject.find(winner), *subject.find(best))) {
      cases.push_back(fmt::format("{} on {} ({:.2f} times as fast)", winner, subject.label, lag));
    }
  }
  if (cases.empty()) return "Nowhere clearly beaten by over 10%.";
  const std::size_t more = cases.size() - std::min(cases.size(), most_named);
  cases.resize(cases.size() - more);
  return fmt::format("But take {}{}.", fmt::join(cases, ", "),
                     more > 0 ? fmt::format(", and others on {} more", more) : "");
}

std::string WorkloadSection::winners() const {
  std::vector<std::vector<Cell>> rows;
  for (const Subject& subject : workload_.subjects) {
    const std::vector<std::string> ranking = subject.ranking();
    const Record& winner = *subject.find(ranking.front());
    const double ms = subject.ms(ranking.front());
    std::string second;
    if (ranking.size() > 1) {
      second = fmt::format("{}, {}", ranking[1],
                           is_within_noise(winner, *subject.find(ranking[1]))
                               ? "within the noise"
                               : fmt::format("{:+.0f}%", (subject.ms(ranking[1]) / ms - 1) * 100));
    }
    rows.push_back(
        {{subject.label},
         {with_commas(winner.nnz.value_or(0))},
         {std::to_string(subject.threads)},
         {ranking.front(), "strong"},
         {rounded(ms)},
         {subject.find(baseline_) == nullptr ? ""
                                             : fmt::format("{:.2f}", subject.ms(baseline_) / ms)},
         {second},
         {winner.detail.value_or("")}});
  }
  return table({{"Tensor"},
                {"Entries", "number"},
                {"Threads", "number"},
                {"Winner"},
                {"ms", "number"},
                {"Speed-up", "number"},
                {"Runner-up"},
                {"The winner chose"}},
               rows);
}

std::string WorkloadSection::all_times() const {
  std::vector<Cell> headings{{"Tensor"}, {"Threads", "number"}};
  for (const Standing& standing : standings_) headings.push_back({standing.kernel, "number"});
  std::set<std::string> others;
  for (const Subject& subject : workload_.subjects) {
    for (const auto& [kernel, by_threads] : subject.cases) {
      if (std::ranges::count(standings_, kernel, &Standing::kernel) == 0 &&
          others.insert(kernel).second)
        headings.push_back({kernel, "number"});
    }
  }
  std::vector<std::vector<Cell>> rows;
  for (const Subject& subject : workload_.subjects) {
    for (const int threads : subject.thread_counts()) {
      const double best = subject.least_ms(threads);
      std::vector<Cell>& row =
          rows.emplace_back(std::vector<Cell>{{subject.label}, {std::to_string(threads)}});
      for (std::size_t column = row.size(); column < headings.size(); ++column) {
        const Record* record = subject.find(headings[column].text, threads);
        const double ms = record == nullptr ? 0 : record->compute_ms.value_or(0);
        row.push_back(record == nullptr ? Cell{} : Cell{rounded(ms), shade_of(ms / best)});
      }
    }
  }
  return table(headings, rows);
}

std::string WorkloadSection::figures() const {
  const std::span<const Subject> subjects = workload_.subjects;
  const ChartInput all{subjects, choose_series(standings_, baseline_), baseline_};
  const auto page_from = [&](std::size_t first) {
    return ChartInput{subjects.subspan(first, std::min(subjects_a_chart, subjects.size() - first)),
                      all.kernels, baseline_};
  };
  std::string markup;
  if (all.kernels.size() < standings_.size())
    markup +=
        element("p",
                fmt::format("The charts draw {} of the {} kernels: the best, and the baseline.",
                            all.kernels.size(), standings_.size()),
                "aside");
  markup +=
      element("div",
              subject_figures(page_from(0)) +
                  figure("Performance profile",
                         "Higher and further left is better. A line that ends below 100% did not "
                         "run everywhere.",
                         profile_chart(all, standings_)) +
                  figure("Thread scaling",
                         "The geometric mean over the tensors. The dashed line is perfect scaling.",
                         scaling_chart(all)),
              "figures");
  std::string later;
  for (std::size_t first = subjects_a_chart; first < subjects.size(); first += subjects_a_chart) {
    const ChartInput page = page_from(first);
    later += folded(escape(page.subjects.front().label + " to " + page.subjects.back().label),
                    element("div", subject_figures(page), "figures"));
  }
  if (!later.empty())
    markup += folded(fmt::format("Charts of the other {}",
                                 counted(subjects.size() - subjects_a_chart, "tensor", "tensors")),
                     later);
  return markup;
}

}  // namespace spbench::report
