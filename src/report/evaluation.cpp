#include "report/evaluation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parse.hpp"
#include "base/text.hpp"
#include "report/comparison_tables.hpp"
#include "report/cost_charts.hpp"
#include "report/focus.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

/// The comparisons that differ only in k, from the least k up.
using Widths = std::vector<const Comparison*>;

Record without_k(const Comparison& comparison) {
  Record record = comparison.example();
  record.k.reset();
  return record;
}

std::vector<Widths> group_by_operation(const Machine& machine, const std::string& focus) {
  std::vector<Widths> groups;
  for (const Comparison& comparison : machine.comparisons) {
    if (!focus.empty() && Focus(comparison, focus).usual_kernel().empty()) continue;
    const auto group = std::ranges::find(
        groups, comparison_name(without_k(comparison)),
        [](const Widths& widths) { return comparison_name(without_k(*widths.front())); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&comparison);
  }
  for (Widths& widths : groups)
    std::ranges::stable_sort(widths, {}, [](const Comparison* one) { return one->example().k; });
  return groups;
}

std::vector<Cell> rival_row(const std::string& rival, const Duel& duel, Table& table) {
  using enum Duel::Outcome;
  std::vector<double> ratios;
  bool is_uncertain = false;
  for (const std::optional<Duel::Round>& round : duel.rounds) {
    if (!round) continue;
    ratios.push_back(round->speed_up.value);
    is_uncertain = is_uncertain || round->is_noisy;
  }
  const auto [least, most] = std::ranges::minmax(ratios);
  return {{rival},
          {with_noise_mark(fmt::format("{:.2f}", duel.mean().value_or(Estimate{}).value),
                           is_uncertain, table)},
          {fmt::format("{:.2f} to {:.2f}", least, most)},
          {fmt::format("{} / {} / {}", duel.count(win), duel.count(tie) + duel.count(unclear),
                       duel.count(loss))}};
}

void add_rivals(const Widths& widths, const std::string& name, Section& section) {
  constexpr Table::Kind number = Table::Kind::number;
  const bool has_k = widths.back()->example().k.has_value();
  Table table{
      fmt::format("The speed-up of {} over each rival, as a geometric mean over the tensors.",
                  name),
      {{"Rival"}, {"Speed-up", number}, {"Range", number}, {"Won / tied / lost", number}}};
  if (has_k) table.columns.insert(table.columns.begin(), {"k", number});
  table.name = "rivals";
  for (const Comparison* comparison : widths) {
    const std::string k = has_k ? std::to_string(comparison->example().k.value_or(0)) : "";
    for (const auto& [rival, duel] : Focus(*comparison, name).with_each) {
      std::vector<Cell>& row = table.rows.emplace_back(rival_row(rival, duel, table));
      if (has_k) row.insert(row.begin(), {k});
      if (duel.count() < duel.rounds.size())
        table.notes = {"A mean covers only the tensors on which both kernels have a time."};
      section.paragraphs.push_back(
          {(has_k ? "At k = " + k + ", " : "") + duel.finding(name, rival)});
    }
  }
  if (!table.rows.empty()) section.tables.push_back(std::move(table));
}

/// The first series is the kernel that the captions speak of.
ChartInput chart_input(const Comparison& comparison, const std::string& focus) {
  std::string lead;
  std::vector<Series> series;
  if (focus.empty()) {
    std::vector<std::string> kernels;
    for (const Standing& standing : list_standings(comparison)) kernels.push_back(standing.kernel);
    lead = kernels.front();
    series = choose_series(kernels, comparison.baseline, "");
  } else {
    const Focus own(comparison, focus);
    lead = own.usual_kernel();
    series = own.series(comparison.baseline);
  }
  std::stable_partition(series.begin(), series.end(),
                        [&](const Series& one) { return one.name == lead; });
  return {comparison.subjects, series, comparison.baseline, comparison.noun};
}

Section evaluate(const Widths& widths, const std::string& focus) {
  const Comparison& widest = *widths.back();
  const Record work = without_k(widest);
  Section section{.title = comparison_name(work) + (widths.size() > 1 ? ", every k" : ", overall"),
                  .is_open = !focus.empty(),
                  .file_prefix = file_prefix_of(work)};

  if (!focus.empty()) add_rivals(widths, focus, section);
  const ChartInput all = chart_input(widest, focus);
  add_charts({ranks_chart(widths, all)}, section);
  const std::size_t over_every_k = section.figures.size();
  for (std::size_t first = 0; first < all.subjects.size(); first += subjects_in_a_chart) {
    ChartInput page = all;
    page.subjects =
        all.subjects.subspan(first, std::min(subjects_in_a_chart, all.subjects.size() - first));
    add_charts({memory_chart(page), setup_chart(page)}, section);
  }
  if (!focus.empty()) add_charts(tensor_scaling_charts(all), section);
  for (const Subject& subject : all.subjects)
    add_charts({convergence_chart(subject, all.kernels)}, section);
  for (Figure& figure : std::span(section.figures).subspan(over_every_k))
    figure.topic = widest.title;
  return section;
}

std::vector<Cell> tensor_row(const std::string& name, const Record& record) {
  double log_size = 0;
  const std::vector<std::string> sizes = split_at(record.dims.value_or(""), 'x');
  std::vector<std::string> shape;
  for (const std::string& size : sizes) {
    const std::uint64_t count = try_number<std::uint64_t>(size).value_or(0);
    log_size += std::log(static_cast<double>(count));
    shape.push_back(with_commas(count));
  }
  const double density = std::exp(std::log(static_cast<double>(record.nnz.value_or(0))) - log_size);
  return {{name},
          {record.dims ? fmt::to_string(fmt::join(shape, " × ")) : ""},
          {record.nnz ? with_commas(*record.nnz) : ""},
          {density > 0 && std::isfinite(density) ? fmt::format("{:.1e}", density) : ""},
          {record.synthetic ? (*record.synthetic ? "yes" : "no") : ""}};
}

}  // namespace

std::vector<Section> evaluation_sections(const Machine& machine, const std::string& focus) {
  std::vector<Section> sections;
  for (const Widths& widths : group_by_operation(machine, focus)) {
    Section section = evaluate(widths, focus);
    if (!section.tables.empty() || !section.figures.empty()) sections.push_back(std::move(section));
  }
  return sections;
}

Section tensors_section(const std::vector<Machine>& machines) {
  constexpr Table::Kind number = Table::Kind::number;
  Table table{"The tensors.",
              {{"Tensor"}, {"Shape"}, {"Entries", number}, {"Density", number}, {"Synthetic"}}};
  table.name = "tensors";
  std::set<std::pair<std::string, std::optional<std::string>>> seen;
  for (const Machine& machine : machines) {
    for (const Comparison& comparison : machine.comparisons) {
      for (const Subject& subject : comparison.subjects) {
        const Record& record = subject.all_cases.front();
        if ((record.dims || record.nnz) && seen.emplace(subject.tensor, record.dims).second)
          table.rows.push_back(tensor_row(subject.tensor, record));
      }
    }
  }
  Section section{.title = "Tensors", .is_open = true};
  if (!table.rows.empty()) section.tables.push_back(std::move(table));
  return section;
}

}  // namespace spbench::report
