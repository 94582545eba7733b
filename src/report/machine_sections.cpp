#include "report/machine_sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "report/comparison_tables.hpp"
#include "results/bounds.hpp"
#include "results/ranking.hpp"

namespace spbench::report {

Section untimed_section(const Machine& machine) {
  std::map<std::pair<Status, std::string>, std::vector<std::string>, std::greater<>> groups;
  for (const Record& record : machine.untimed)
    groups[{record.status, short_reason(record)}].push_back(record.name);
  Table table{"", {{"Status"}, {"Reason", Table::Kind::prose}, {"Cases", Table::Kind::prose}}};
  for (const auto& [key, names] : groups) {
    const auto& [status, reason] = key;
    table.rows.push_back(
        {{std::string(name_of(status)), status == Status::skipped ? Tone::plain : Tone::alert},
         {reason},
         {fmt::format("{}", fmt::join(names, " "))}});
  }
  return {.title = counted(machine.untimed.size(), "case was", "cases were") + " not timed",
          .is_open = groups.begin()->first.first > Status::skipped,
          .tables = {table}};
}

Section steps_section(const Machine& machine) {
  Table table{"", {{"Step"}, {"Time (ms)", Table::Kind::number}, {"Of peak", Table::Kind::number}}};
  for (const Record& step : machine.steps)
    table.rows.push_back({{step.name}, {time_text(step, table)}, {percent(share_of_peak(step))}});
  return {.title = "The steps of each layer", .tables = {table}};
}

Section environment_section(const Machine& machine) {
  std::map<std::string, std::set<std::string>> facts{
      {"Processor", {machine.processor}},
      {"Compiler", {machine.build.compiler}},
      {"Compiler flags added", {machine.build.flags}},
      {"spbench", {machine.build.program()}}};
  if (machine.hosts.size() > 1) facts["Hosts"] = {with_commas(machine.hosts.size())};
  for (const SavedResults* file : machine.files) {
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
    // The worker reads the clock after the supervisor, so only an earlier time is another run's.
    if (std::ranges::all_of(file->records,
                            [&](const Record& record) { return record.time >= environment->time; }))
      facts["Compiler flags"].insert(fmt::to_string(fmt::join(environment->compiler_flags, " ")));
  }
  Table table{"", {{"Fact"}, {"Value", Table::Kind::prose}}};
  for (auto& [name, values] : facts) {
    values.erase("");
    if (!values.empty()) table.rows.push_back({{name}, {fmt::to_string(fmt::join(values, "; "))}});
  }
  return {.title = "Environment", .tables = {table}};
}

}  // namespace spbench::report
