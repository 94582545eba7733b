#include "report/comparison_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/lists.hpp"
#include "base/system/event_counters.hpp"
#include "base/text.hpp"
#include "results/bounds.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

constexpr Table::Kind numeric = Table::Kind::number;

Cell graded_time(const Record* record, double best_ms, Table& table) {
  if (record == nullptr) return {};
  const double ms = record->compute_ms.value_or(0);
  const std::string text = time_text(*record, table);
  if (ms <= best_ms) return {text, Tone::best};
  if (ms <= lag_worth_telling * best_ms) return {text, Tone::close};
  return {text, ms <= 2 * best_ms ? Tone::plain : Tone::far};
}

std::string runner_up_of(const Subject& subject) {
  const std::vector<std::string> ranking = subject.ranking();
  if (ranking.size() < 2) return "";
  const Gap gap = gap_between(*subject.find(ranking[0]), *subject.find(ranking[1]));
  if (gap != Gap::clear)
    return ranking[1] + (gap == Gap::tie ? ", within the noise" : ", too noisy to tell");
  return ranking[1] + ", " + percent_change(subject.ms(ranking[1]) / subject.ms(ranking[0]), 0);
}

/// Which one setting is best over all the tensors, for a user who cannot tune for each.
std::string describe_best_setting(const Comparison& comparison, const std::string& kernel) {
  std::map<std::string, TensorMean> lags;
  std::map<std::string, std::size_t> counts;
  std::size_t subjects = 0;
  for (const Subject& subject : comparison.subjects) {
    if (!subject.settings.contains(kernel)) continue;
    ++subjects;
    for (const auto& [setting, record] : subject.settings.at(kernel)) {
      lags[setting].add(subject, record.compute_ms.value_or(0) / subject.ms(kernel));
      ++counts[setting];
    }
  }
  std::map<double, std::string> by_mean_lag;
  for (const auto& [setting, lag] : lags) {
    if (counts[setting] == subjects) by_mean_lag.emplace(lag.value(), setting);
  }
  if (by_mean_lag.empty() || subjects < 2) return "";
  const auto& [lag, setting] = *by_mean_lag.begin();
  if (lag == 1) return fmt::format(" {} is the best on every {}.", setting, comparison.noun);
  return fmt::format(
      " The best single setting is {}, which takes {} longer than each {}'s best, in the "
      "geometric mean.",
      setting, percent(lag - 1), comparison.noun);
}

/// With a column for each of the `shown` settings.
Table settings_table(const Comparison& comparison, const std::string& kernel,
                     std::span<const std::string> shown) {
  Table table{fmt::format("The time of {} in ms, by setting.", kernel),
              {{"Tensor"}, {"Best setting"}}};
  if (shown.empty())
    table.columns.insert(table.columns.end(), {{"Best time", numeric}, {"Worst time", numeric}});
  for (const std::string& setting : shown) table.columns.push_back({setting, numeric});
  for (const Subject& subject : comparison.subjects) {
    if (!subject.settings.contains(kernel)) continue;
    const std::map<std::string, Record>& own = subject.settings.at(kernel);
    const auto [best, worst] =
        std::ranges::minmax_element(own, {}, [](const auto& one) { return one.second.compute_ms; });
    const double best_ms = best->second.compute_ms.value_or(1);
    auto& row =
        table.rows.emplace_back(std::vector<Cell>{{subject.label}, {best->first, Tone::strong}});
    if (shown.empty())
      row.insert(row.end(), {{time_text(best->second, table)}, {time_text(worst->second, table)}});
    for (const std::string& setting : shown)
      row.push_back(
          graded_time(own.contains(setting) ? &own.at(setting) : nullptr, best_ms, table));
  }
  table.caption += describe_best_setting(comparison, kernel);
  return table;
}

void warn_of_faults(const Comparison& comparison, Table& table) {
  if (comparison.faulty_kernels.empty()) return;
  table.notes.push_back(fmt::format("Do not trust {}, which gave a wrong result or failed.",
                                    fmt::join(comparison.faulty_kernels, ", ")));
}

}  // namespace

Cell repay_cell(const std::optional<Payback>& payback) {
  if (!payback) return {};
  return {payback->calls ? with_commas(*payback->calls) : "never"};
}

std::string with_noise_mark(std::string figure, bool is_uncertain, Table& table) {
  if (!is_uncertain) return figure;
  table.footnote = fmt::format("A figure with * rests on a time that is uncertain by over {}.",
                               percent(noise_worth_marking));
  return figure += '*';
}

std::string time_text(const Record& record, Table& table) {
  return with_noise_mark(rounded(record.compute_ms.value_or(0)), is_noisy(record), table);
}

std::string speed_up_text(const Record& other, const Record& record, Table& table) {
  return with_noise_mark(
      fmt::format("{:.2f}", other.compute_ms.value_or(0) / record.compute_ms.value_or(1)),
      is_noisy(other) || is_noisy(record), table);
}

std::optional<std::string> describe_noise(const Comparison& comparison) {
  std::size_t noisy = 0;
  for (const Subject& subject : comparison.subjects) {
    for (const std::string& kernel : subject.ranking())
      noisy += is_noisy(*subject.find(kernel)) ? 1U : 0U;
  }
  if (noisy == 0) return std::nullopt;
  return fmt::format("{} noisy, and uncertain by over {}.", counted(noisy, "time is", "times are"),
                     percent(noise_worth_marking));
}

Table winners_table(const Comparison& comparison) {
  Table table{"The fastest kernel on each " + comparison.noun + '.',
              {{"Tensor"},
               {"Entries", numeric},
               {"Threads", numeric},
               {"Winner"},
               {"Time (ms)", numeric},
               {"Speed-up", numeric},
               {"Calls to repay", numeric},
               {"Runner-up"}}};
  if (!comparison.baseline.empty()) {
    table.notes.push_back(
        fmt::format("The speed-up is over {}, and after that many calls the time saved has repaid "
                    "any longer set-up, without compiling.",
                    comparison.baseline));
  }
  warn_of_faults(comparison, table);
  for (const Subject& subject : comparison.subjects) {
    const std::string kernel = subject.ranking().front();
    const Record& winner = *subject.find(kernel);
    const Record* baseline = subject.find(subject.baseline);
    table.rows.push_back({{subject.label},
                          {winner.nnz ? with_commas(*winner.nnz) : ""},
                          {std::to_string(subject.threads)},
                          comparison.faulty_kernels.contains(name_with_setting(winner))
                              ? Cell{name_with_setting(winner) + " (unsound)", Tone::alert}
                              : Cell{name_with_setting(winner), Tone::strong},
                          {time_text(winner, table)},
                          {baseline == nullptr ? "" : speed_up_text(*baseline, winner, table)},
                          repay_cell(payback_on(subject, kernel)),
                          {runner_up_of(subject)}});
  }
  return table;
}

Table times_table(const Comparison& comparison, const std::vector<Standing>& standings) {
  std::vector<std::string> kernels;
  for (const Standing& standing : standings) kernels.push_back(standing.kernel);
  bool has_settings = false;
  for (const Subject& subject : comparison.subjects) {
    for (const auto& [kernel, by_threads] : subject.cases) {
      if (!contains(kernels, kernel)) kernels.push_back(kernel);
    }
    has_settings = has_settings || !subject.settings.empty();
  }
  Table table{"The median time of one call in ms. The fastest in each row is bold.",
              {{"Tensor"}, {"Threads", numeric}}};
  if (has_settings)
    table.notes.emplace_back("A plugin with several settings has its fastest one in each row.");
  warn_of_faults(comparison, table);

  for (const std::string& kernel : kernels) table.columns.push_back({kernel, numeric});
  for (const Subject& subject : comparison.subjects) {
    for (const int threads : subject.thread_counts()) {
      auto& row =
          table.rows.emplace_back(std::vector<Cell>{{subject.label}, {std::to_string(threads)}});
      for (const std::string& kernel : kernels)
        row.push_back(graded_time(subject.find(kernel, threads), subject.least_ms(threads), table));
    }
  }
  return table;
}

Table bounds_table(const Comparison& comparison) {
  const auto was_counted = [](const Subject& subject) {
    return std::ranges::any_of(subject.all_cases, [](const Record& record) {
      return record.cycles || record.instructions;
    });
  };
  const std::vector<CountedEvent> events = std::ranges::any_of(comparison.subjects, was_counted)
                                               ? hardware_events()
                                               : std::vector<CountedEvent>();
  Table table{shares_legend, {{"Tensor"}, {"Kernel"}, {"Threads", numeric}, {"Bound by"}}};
  for (const Cause& cause : causes) table.columns.push_back({cause.heading, numeric});
  for (const CountedEvent& event : events) table.columns.push_back({event.name, numeric});
  table.columns.push_back({"The kernel chose"});
  for (const Subject& subject : comparison.subjects) {
    for (const Record& record : subject.all_cases) {
      const std::optional<TimeSplit> split = split_time(record);
      if (!split) continue;
      auto& row = table.rows.emplace_back(std::vector<Cell>{{subject.label},
                                                            {name_with_setting(record)},
                                                            {std::to_string(record.threads)},
                                                            {split->verdict()}});
      for (const std::optional<double>& share : split->shares) row.push_back({percent(share)});
      for (const CountedEvent& event : events) row.push_back({whole_number(record.*event.field)});
      row.push_back({record.detail.value_or("")});
    }
  }
  return table;
}

std::vector<Table> settings_tables(const Comparison& comparison) {
  std::map<std::string, std::set<std::string>> settings_by_kernel;
  for (const Subject& subject : comparison.subjects) {
    for (const auto& [kernel, settings] : subject.settings) {
      for (const auto& [setting, record] : settings) settings_by_kernel[kernel].insert(setting);
    }
  }
  std::vector<Table> tables;
  for (const auto& [kernel, all] : settings_by_kernel) {
    constexpr std::size_t most_columns = 5;
    std::vector<std::string> settings(all.begin(), all.end());
    // So that BLOCK=16 follows BLOCK=8.
    std::ranges::stable_sort(settings, {}, &std::string::size);
    const bool fits = settings.size() <= most_columns;
    tables.push_back(
        settings_table(comparison, kernel, std::span(settings).first(fits ? settings.size() : 0)));
    tables.back().name = "settings";
    for (std::size_t first = 0; !fits && first < settings.size(); first += most_columns) {
      tables.push_back(settings_table(
          comparison, kernel,
          std::span(settings).subspan(first, std::min(most_columns, settings.size() - first))));
      tables.back().caption.clear();
    }
  }
  return tables;
}

}  // namespace spbench::report
