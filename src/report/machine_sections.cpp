#include "report/machine_sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <set>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "results/bounds.hpp"
#include "results/ranking.hpp"

namespace spbench::report {

Section untimed_section(const Machine& machine) {
  std::map<std::pair<Status, std::string>, std::vector<std::string>, std::greater<>> groups;
  for (const Record& record : machine.untimed)
    groups[{record.status, record.reason.value_or("it has no time")}].push_back(record.name);
  Table table{"", {{"Status"}, {"Reason", Table::Kind::prose}, {"Cases", Table::Kind::prose}}};
  for (const auto& [key, names] : groups) {
    const auto& [status, reason] = key;
    table.rows.push_back(
        {{std::string(name_of(status)), status == Status::skipped ? Tone::plain : Tone::alert},
         {reason.substr(0, reason.find('\n'))},
         {fmt::format("{}", fmt::join(names, " "))}});
  }
  return {.title = counted(machine.untimed.size(), "case was", "cases were") + " not timed",
          .is_open = groups.begin()->first.first > Status::skipped,
          .tables = {table}};
}

Section steps_section(const Machine& machine) {
  Table table{"", {{"Step"}, {"Time (ms)", Table::Kind::number}, {"Of peak", Table::Kind::number}}};
  for (const Record& step : machine.steps)
    table.rows.push_back(
        {{step.name}, {rounded(step.compute_ms.value_or(0))}, {percent(share_of_peak(step))}});
  return {.title = "The steps of each layer", .tables = {table}};
}

Section environment_section(const Machine& machine) {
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
  Table table{"", {{"Fact"}, {"Value", Table::Kind::prose}}};
  for (const auto& [name, values] : facts)
    table.rows.push_back({{name}, {fmt::format("{}", fmt::join(values, "; "))}});
  return {.title = "Environment", .tables = {table}};
}

}  // namespace spbench::report
