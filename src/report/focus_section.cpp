#include "report/focus_section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/text.hpp"
#include "report/comparison_tables.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

using enum Duel::Outcome;

constexpr const char* best_other = "the best other kernel";

Cell speed_up_cell(const std::optional<Duel::Round>& round, const Record* own, Table& table) {
  if (!round || own == nullptr) return {};
  return {speed_up_text(*round->subject->find(round->rival), *own, table),
          round->outcome == win ? Tone::strong : Tone::plain};
}

Cell mean_cell(const Duel& duel) {
  const std::optional<Estimate> mean = duel.mean();
  return {mean ? fmt::format("{:.2f}", mean->value) : ""};
}

std::optional<Estimate> speed_up_in(const std::optional<Duel::Round>& round) {
  return round ? std::optional(round->speed_up) : std::nullopt;
}

void drop_empty_columns(Table& table) {
  for (std::size_t column = table.columns.size(); column-- > 0;) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].text.empty(); }))
      continue;
    const auto offset = static_cast<std::ptrdiff_t>(column);
    table.columns.erase(table.columns.begin() + offset);
    table.total.erase(table.total.begin() + offset);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + offset);
  }
}

}  // namespace

std::vector<std::string> FocusSection::findings() const {
  std::vector<std::string> lines;
  if (focus_.with_baseline.count() > 0)
    lines.push_back(focus_.with_baseline.finding(name_, baseline_));
  if (focus_.with_best_other.count() > 0) {
    lines.push_back(focus_.with_best_other.finding(name_, best_other));
  } else {
    lines.emplace_back("No other kernel was timed beside it.");
  }
  return lines;
}

std::optional<std::string> FocusSection::describe_paybacks() const {
  std::vector<std::uint64_t> counts;
  for (std::size_t i = 0; i < focus_.kernels.size(); ++i) {
    const std::optional<Payback> payback = payback_on(comparison_.subjects[i], focus_.kernels[i]);
    if (!payback || !payback->calls) continue;
    counts.push_back(*payback->calls);
  }
  if (counts.empty()) return std::nullopt;
  const auto [fewest, most] = std::ranges::minmax(counts);
  if (most == 0)
    return fmt::format("Where it is faster than {}, its set-up takes no longer.", baseline_);
  return fmt::format("Where it is faster than {}, its set-up is repaid after {}{}.", baseline_,
                     fewest == most ? "" : with_commas(fewest) + " to ",
                     counted(most, "call", "calls"));
}

std::vector<std::string> FocusSection::caveats() const {
  std::vector<std::string> lines;
  std::size_t settings = 0;
  for (const Subject& subject : comparison_.subjects) {
    std::set<std::set<std::string>> own_settings;
    for (const Record& record : subject.all_cases) {
      std::set<std::string> own = options_of(record);
      own.erase(reordering_of(record));
      if (is_named(record, name_)) own_settings.insert(own);
    }
    settings = std::max(settings, own_settings.size());
  }
  if (settings > 1)
    lines.push_back(fmt::format("On each {}, the fastest of its {} settings counts.",
                                comparison_.noun, settings));
  if (focus_.leaves_out_orderings)
    lines.emplace_back(
        "The kernels are compared under one ordering, and cases with another are left out.");
  if (const auto absences = std::ranges::count(focus_.kernels, ""); absences > 0) {
    lines.push_back(fmt::format("It has no time on {} of the {}, which the means leave out.",
                                absences, comparison_.count_subjects()));
  }
  if (comparison_.noun != "tensor")
    lines.push_back(fmt::format("The results are for {}, and each tensor counts once in the means.",
                                comparison_.count_subjects()));
  if (std::ranges::any_of(focus_.with_best_other.rounds,
                          [](const auto& round) { return round && !round->has_intervals; }))
    lines.emplace_back("Where a time has no interval, any difference counts as a win or a loss.");

  if (!comparison_.faulty_kernels.empty())
    lines.push_back(fmt::format("A wrong result or a failure came from {}.",
                                fmt::join(comparison_.faulty_kernels, ", ")));
  return lines;
}

Answer FocusSection::answer() const {
  const bool has_baseline = focus_.with_baseline.count() > 0;
  const std::optional<Estimate> mean =
      (has_baseline ? focus_.with_baseline : focus_.with_best_other).mean();
  Answer answer{comparison_.title, name_, findings()};
  if (mean)
    answer.pick = fmt::format("{:.2f} times as fast as {}", mean->value,
                              has_baseline ? baseline_ : best_other);
  if (const auto paybacks = describe_paybacks()) answer.lines.push_back(*paybacks);
  for (const std::string& line : caveats()) answer.lines.push_back(line);
  if (const auto noise = describe_noise(comparison_)) answer.lines.push_back(*noise);
  return answer;
}

std::vector<Cell> FocusSection::row_for(std::size_t index, Table& table) const {
  constexpr std::array outcomes{"win", "tie", "loss", "too noisy"};
  const Subject& subject = comparison_.subjects[index];
  const Record* own = subject.find(focus_.kernels[index]);
  const std::optional<Duel::Round>& closest = focus_.with_best_other.rounds[index];
  return {{subject.label},
          {std::to_string(subject.threads)},
          {own == nullptr ? "" : setting_of(*own)},
          {own == nullptr ? "no time" : time_text(*own, table)},
          speed_up_cell(focus_.with_baseline.rounds[index], own, table),
          repay_cell(payback_on(subject, focus_.kernels[index])),
          {closest ? closest->rival : ""},
          speed_up_cell(closest, own, table),
          {closest ? outcomes.at(static_cast<std::size_t>(closest->outcome)) : ""}};
}

Table FocusSection::table() const {
  constexpr Table::Kind number = Table::Kind::number;
  Table table{"",
              {{"Tensor"},
               {"Threads", number},
               {"Setting"},
               {"Time (ms)", number},
               {"Over " + baseline_, number},
               {"Calls to repay", number},
               {"Best other"},
               {"Over best other", number},
               {"Against it"}}};
  for (std::size_t i = 0; i < comparison_.subjects.size(); ++i)
    table.rows.push_back(row_for(i, table));
  table.total = {{"Geometric mean"},
                 {},
                 {},
                 {},
                 mean_cell(focus_.with_baseline),
                 {},
                 {},
                 mean_cell(focus_.with_best_other),
                 {}};
  const int threads = comparison_.subjects.front().threads;
  std::string place;
  if (std::ranges::count(comparison_.subjects, threads, &Subject::threads) ==
      std::ssize(table.rows)) {
    place = " on " + counted(static_cast<std::uint64_t>(threads), "thread", "threads");
    for (std::vector<Cell>& row : table.rows) row[1] = {};
  }
  table.caption = fmt::format("Times and speed-ups{}, with wins in bold.{}", place, verdict());
  table.notes = caveats();
  table.name = "focus";
  drop_empty_columns(table);
  if (table.rows.size() < 2) table.total.clear();
  return table;
}

std::string FocusSection::verdict() const {
  const Duel& duel = focus_.with_best_other;
  return duel.count() == 0 ? "" : ' ' + duel.verdict(name_, best_other) + '.';
}

Chart FocusSection::chart(std::size_t first, std::size_t end) const {
  DotChart dots{.series = {}, .reference = 1};
  std::vector<const Duel*> duels;
  for (const Series& series : focus_.series(baseline_)) {
    for (const auto& [rival, duel] : focus_.with_each) {
      if (rival != series.name) continue;
      dots.series.push_back(series);
      duels.push_back(&duel);
    }
  }
  for (std::size_t i = first; i < end; ++i) {
    dots.labels.push_back(comparison_.subjects[i].label);
    dots.rows.emplace_back();
    for (const Duel* duel : duels) dots.rows.back().push_back(speed_up_in(duel->rounds[i]));
  }
  if (end == comparison_.subjects.size() && end > 1) {
    dots.labels.emplace_back("geometric mean");
    dots.rows.emplace_back();
    for (const Duel* duel : duels) dots.rows.back().push_back(duel->mean());
  }
  const std::optional<Interval> range = dots.range();
  if (!range) return std::nullopt;
  return dots.figure(
      {"focus", "Speed-up of " + name_,
       "Speed-up over each rival. A bar is the noise, or the mean's 95% interval." + verdict()},
      ratio_axis("speed-up of " + name_, range->low, range->high));
}

Section FocusSection::section() const {
  constexpr std::size_t most_rows = 12;
  Section section{
      .title = name_ + " on each " + comparison_.noun, .is_open = true, .tables = {table()}};
  const std::size_t subjects = comparison_.subjects.size();
  for (std::size_t first = 0; first < subjects; first += most_rows) {
    if (Chart figure = chart(first, std::min(first + most_rows, subjects)))
      section.figures.push_back(std::move(*figure));
  }
  return section;
}

}  // namespace spbench::report
