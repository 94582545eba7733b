#include "report/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "base/choices.hpp"
#include "base/embedded.hpp"
#include "base/text.hpp"
#include "report/html.hpp"
#include "report/workload_section.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

/// The label of the workload's baseline. If no such case was timed, its variant joins `missing`.
std::string find_baseline(const std::vector<SavedResults>& files, const Workload& workload,
                          const std::string& asked, std::set<std::string>& missing) {
  if (workload.subjects.empty()) return {};
  const Record& timed = workload.subjects.front().cases.begin()->second.begin()->second;
  const std::string variant = baseline_for(timed, asked);
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      if (record.variant == variant && record.status == Status::ok &&
          baseline_for(record, "") == baseline_for(timed, ""))
        return kernel_label(record);
    }
  }
  missing.insert(variant);
  return {};
}

std::string describe_totals(const std::vector<SavedResults>& files, std::size_t machines) {
  std::map<Status, std::set<std::tuple<std::string, std::string>>> cases;
  std::set<std::string> tensors;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      cases[record.status].emplace(record.host, record.name);
      tensors.insert(record.tensor);
    }
  }
  std::string markup = element("p",
                               fmt::format("{} timed and checked, and {} skipped, on {} and {}.",
                                           counted(cases[Status::ok].size(), "case", "cases"),
                                           with_commas(cases[Status::skipped].size()),
                                           counted(tensors.size(), "tensor", "tensors"),
                                           counted(machines, "machine", "machines")),
                               "aside");
  if (const std::size_t faults = cases[Status::wrong].size() + cases[Status::failed].size();
      faults > 0) {
    markup += element(
        "p",
        counted(faults, "case was wrong or failed. It is", "cases were wrong or failed. They are") +
            " listed with the cases that were not timed.",
        "alert");
  }
  return markup;
}

/// Cases that share a reason share a row, and faults come first.
std::string untimed_section(const Machine& machine) {
  if (machine.untimed.empty()) return "";
  std::map<std::pair<Status, std::string>, std::vector<std::string>, std::greater<>> groups;
  for (const Record& record : machine.untimed)
    groups[{record.status, record.reason.value_or("it has no time")}].push_back(record.name);
  std::vector<std::vector<Cell>> rows;
  for (const auto& [key, names] : groups) {
    const auto& [status, reason] = key;
    rows.push_back({{std::string(name_of(status)), status == Status::skipped ? "" : "alert"},
                    {reason.substr(0, reason.find('\n'))},
                    {fmt::format("{}", fmt::join(names, " "))}});
  }
  return folded(
      element("h3", counted(machine.untimed.size(), "case was", "cases were") + " not timed"),
      table({{"Status"}, {"Reason", "prose"}, {"Cases", "prose"}}, rows),
      groups.begin()->first.first > Status::skipped);
}

std::string environment_section(const Machine& machine) {
  std::map<std::string, std::set<std::string>> facts{{"Host", machine.hosts},
                                                     {"Processor", {machine.processor}},
                                                     {"Compiler", {machine.compiler}},
                                                     {"spbench", {machine.version}}};
  for (const SavedResults* file : machine.files) {
    facts["Result files"].insert(file->source);
    const std::optional<Environment>& environment = file->environment;
    // A resumed file has the environment of its last run alone.
    if (!environment || !machine.hosts.contains(environment->host)) continue;
    const bool is_gpu = environment->gpu == machine.processor;
    if (!is_gpu && environment->cpu != machine.processor) continue;
    for (const auto& [name, version] : environment->libraries)
      facts["Libraries"].insert(name + ' ' + version);
    facts["Started"].insert(environment->time);
    if (is_gpu) {
      facts["Driver"].insert(environment->gpu_driver.value_or(""));
      continue;
    }
    facts["Cores"].insert(std::to_string(environment->cores));
    std::vector<std::string> caches;
    for (const auto bytes : environment->cache_bytes)
      caches.push_back(human_bytes(static_cast<double>(bytes)));
    facts["Caches, from L1 up"].insert(fmt::format("{}", fmt::join(caches, ", ")));
    facts["Compiler flags"].insert(join_words(environment->compiler_flags));
  }
  std::vector<std::vector<Cell>> rows;
  for (const auto& [name, values] : facts)
    rows.push_back({{name}, {fmt::format("{}", fmt::join(values, "; "))}});
  return folded(element("h3", "Environment"), table({{"Fact"}, {"Value", "prose"}}, rows));
}

}  // namespace

std::string draw_page(const std::vector<SavedResults>& files, const PageOptions& options,
                      Observer& observer) {
  constexpr std::size_t most_open = 2;
  std::set<std::string> missing_baselines;
  const std::vector<Machine> machines = survey(files, options.merges_hosts);

  std::string answers;
  std::string details;
  std::size_t number = 0;
  for (const Machine& machine : machines) {
    std::string cards;
    details += element("h2", escape(machine.title()));
    for (const Workload& workload : machine.workloads) {
      const WorkloadSection section(
          workload, find_baseline(files, workload, options.baseline, missing_baselines));
      ++number;
      cards += element("article",
                       fmt::format(R"(<a href="#w{}">{}</a>)", number, escape(workload.title)) +
                           section.advice()) +
               '\n';
      details += folded(
          element("h3", escape(workload.title)),
          fmt::format(R"(<div id="w{}">{}{}{}</div>)", number, section.winners(),
                      folded("Every kernel's time, in ms", section.all_times()), section.figures()),
          number <= most_open);
    }
    if (cards.empty()) cards = element("p", "No case was timed.");
    if (machines.size() > 1) answers += element("p", escape(machine.title()), "strong");
    answers += element("div", cards, "answers");
    details += untimed_section(machine) + environment_section(machine);
  }
  for (const std::string& variant : missing_baselines) {
    observer.on_warning(
        fmt::format("no case of {} was timed, so there are no speed-ups; see --baseline", variant));
  }
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>spbench report</title>
<link rel="icon" href="data:,">
<style>
{}</style>
</head>
<body>
<h1>Which format should I use?</h1>
{}
{}
{}
<script>
{}</script>
</body>
</html>
)",
                     embedded_file("src/report/page.css"), describe_totals(files, machines.size()),
                     answers, details, embedded_file("src/report/page.js"));
}

}  // namespace spbench::report
