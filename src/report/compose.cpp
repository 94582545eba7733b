#include "report/compose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "report/comparison_section.hpp"
#include "report/evaluation.hpp"
#include "report/focus_section.hpp"
#include "report/machine_sections.hpp"
#include "report/record_filter.hpp"
#include "report/renames.hpp"
#include "report/shown_records.hpp"
#include "report/trend_chapter.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

std::vector<Cell> describe_totals(const std::vector<Machine>& machines) {
  std::map<Status, std::set<std::pair<const Machine*, std::string>>> cases;
  std::set<std::string> tensors;
  bool has_caveats = false;
  std::set<std::pair<std::string, std::set<std::string>>> computers;
  for (const Machine& machine : machines) {
    computers.emplace(machine.processor, machine.hosts);
    const auto count = [&](const Record& record) {
      has_caveats = has_caveats || !caveats_of(record).empty();
      cases[record.status].emplace(&machine, record.name);
      tensors.insert(record.tensor);
    };
    std::ranges::for_each(machine.untimed, count);
    for (const Comparison& comparison : machine.comparisons) {
      for (const Subject& subject : comparison.subjects)
        std::ranges::for_each(subject.all_cases, count);
    }
  }
  std::vector<Cell> paragraphs{{fmt::format(
      "{} {}, and {} skipped, on {} and {}.{}", counted(cases[Status::ok].size(), "case", "cases"),
      has_caveats ? "timed" : "timed and checked", with_commas(cases[Status::skipped].size()),
      counted(tensors.size(), "tensor", "tensors"), counted(machines.size(), "machine", "machines"),
      computers.size() < machines.size()
          ? " Another compiler, other flags or another build of spbench counts as another machine."
          : "")}};
  if (has_caveats) paragraphs.push_back({caveats_legend});
  if (const std::size_t faults = cases[Status::wrong].size() + cases[Status::failed].size();
      faults > 0)
    paragraphs.push_back({counted(faults, "case was wrong or failed, so it has",
                                  "cases were wrong or failed, so they have") +
                              " no time.",
                          Tone::alert});
  return paragraphs;
}

void require_focus(const std::vector<SavedResults>& files, const std::string& focus) {
  std::set<std::string> variants;
  const Record* untimed = nullptr;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      if (is_named(record, focus) && record.status == Status::ok) return;
      if (is_named(record, focus)) untimed = &record;
      variants.insert(record.variant);
    }
  }
  if (untimed != nullptr) {
    throw InputError(fmt::format("--focus: no case of {} has a time; {} is {}: {}", focus,
                                 untimed->name, name_of(untimed->status), short_reason(*untimed)));
  }
  throw InputError(fmt::format("--focus: the results have no variant {}, only {}", excerpt(focus),
                               fmt::join(variants, ", ")));
}

void warn_of_pooled_labels(const std::vector<SavedResults>& files, Observer& observer) {
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> labels_by_case;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      if (labels_by_case.try_emplace({record.host, record.name}, record.labels).first->second ==
          record.labels)
        continue;
      return observer.on_warning(
          fmt::format("{} has records with different labels, and the report shows their median; "
                      "--trend KEY keeps them apart",
                      record.name));
    }
  }
}

class Composer {
 public:
  explicit Composer(const ReportOptions& options) : options_(options) {}

  Chapter chapter_on(const Machine& machine) {
    Chapter chapter{machine.title()};
    for (const Comparison& comparison : machine.comparisons) add_comparison(comparison, chapter);
    std::ranges::move(evaluation_sections(machine, options_.focus),
                      std::back_inserter(chapter.sections));
    if (!machine.untimed.empty()) chapter.sections.push_back(untimed_section(machine));
    if (!machine.steps.empty()) chapter.sections.push_back(steps_section(machine));
    chapter.sections.push_back(environment_section(machine));
    return chapter;
  }

  void warn_of_missing_baselines(Observer& observer) const {
    for (const std::string& variant : missing_baselines_) {
      observer.on_warning(
          fmt::format("no case of {} was timed beside the other kernels, so there are no "
                      "speed-ups; run it too, or name "
                      "another kernel with --baseline",
                      variant));
    }
  }

 private:
  void add_comparison(const Comparison& comparison, Chapter& chapter) {
    constexpr std::size_t most_open = 2;
    if (comparison.baseline.empty()) missing_baselines_.insert(comparison.baseline_variant);

    const Focus focus(comparison, options_.focus);
    const std::string focus_kernel = options_.focus.empty() ? "" : focus.usual_kernel();
    const ComparisonSection all_kernels(comparison);
    Section& section = chapter.sections.emplace_back(all_kernels.section(!options_.focus.empty()));
    section.is_open = ++comparisons_ <= most_open;
    if (focus_kernel.empty()) {
      chapter.answers.push_back(all_kernels.advice());
      if (!options_.focus.empty())
        chapter.answers.back().lines.push_back(options_.focus + " has no time here.");
      return;
    }
    const FocusSection own(comparison, focus, options_.focus);
    chapter.answers.push_back(own.answer());
    section.subsections.insert(section.subsections.begin(), own.section());
  }

  const ReportOptions& options_;
  std::set<std::string> missing_baselines_;
  std::size_t comparisons_ = 0;
};

/// So that a figure's name says which machine it is from.
void number_machines(std::vector<Chapter>& chapters) {
  for (std::size_t i = 0; i < chapters.size(); ++i) {
    chapters[i].title += fmt::format(" (machine {})", i + 1);
    for (Section& section : chapters[i].sections)
      section.file_prefix.insert(0, fmt::format("machine {} ", i + 1));
  }
}

Document compare_kernels(const std::vector<SavedResults>& files, const ReportOptions& options,
                         const Renames& renames, Observer& observer) {
  const std::vector<Machine> machines =
      survey(files, options.merges_hosts, options.focus, options.baseline, renames);
  Document document{options.focus.empty() ? "Which format should I use?"
                                          : fmt::format("How fast is {}?", options.focus),
                    describe_totals(machines)};
  document.tensors = tensors_section(machines);
  Composer composer(options);
  for (const Machine& machine : machines) document.chapters.push_back(composer.chapter_on(machine));
  if (machines.size() > 1) number_machines(document.chapters);
  // The report itself names no host, so this is the only place to learn which is which.
  for (std::size_t i = 0; i < machines.size(); ++i) {
    if (std::ranges::count(machines, machines[i].hosts, &Machine::hosts) < std::ssize(machines))
      observer.on_note(fmt::format("machine {} is {}", i + 1, fmt::join(machines[i].hosts, ", ")));
  }
  composer.warn_of_missing_baselines(observer);
  return document;
}

}  // namespace

Document compose_report(std::vector<SavedResults> files, ReportOptions options,
                        Observer& observer) {
  if (options.metric && options.trend.empty()) throw InputError("--metric is for --trend");
  for (const std::string& condition : options.conditions) keep_where(condition, files, observer);
  for (std::string* name : {&options.focus, &options.baseline}) {
    if (!name->empty()) *name = variant_in(records_of(files), *name);
  }
  files = as_shown(std::move(files));
  const Renames renames(options.renames, files);
  options.focus = renames.of(options.focus);
  if (!options.focus.empty()) require_focus(files, options.focus);
  if (options.trend.empty()) {
    warn_of_pooled_labels(files, observer);
    return compare_kernels(files, options, renames, observer);
  }
  const Trend trend(files, options.trend, options.metric.value_or(Metric()));
  if (trend.unlabelled > 0) {
    observer.on_warning(fmt::format("{} left out, for lack of the label {}",
                                    counted(trend.unlabelled, "record is", "records are"),
                                    trend.key));
  }
  // A history needs no baseline, so its absence is worth a warning only if one was named.
  Observer silent;
  const std::vector<SavedResults> latest = trend.latest_of(files);
  Document document;
  if (!records_of(latest).empty()) {
    document =
        compare_kernels(latest, options, renames, options.baseline.empty() ? silent : observer);
    document.paragraphs.insert(
        document.paragraphs.begin(),
        {fmt::format("The history comes first. All else is about the latest run, {}={}.", trend.key,
                     trend.values.back())});
  }
  document.title = options.metric ? fmt::format("How has {} changed?", options.metric->name())
                                  : "How have the times changed?";
  std::vector<Chapter> histories;
  for (const auto& [processor, cases] : trend.cases)
    histories.push_back(trend_chapter(trend, processor));
  if (histories.size() > 1) number_machines(histories);
  document.chapters.insert(document.chapters.begin(), std::make_move_iterator(histories.begin()),
                           std::make_move_iterator(histories.end()));
  return document;
}

}  // namespace spbench::report
