#include "report/builds.hpp"

#include <optional>
#include <set>

#include "results/build_stamps.hpp"

namespace spbench::report {
namespace {

Build own_build(const Record& record) {
  return {record.version, record.commit.value_or(""), record.compiler.value_or(""),
          compiler_flags_of(record).value_or("")};
}

}  // namespace

std::string processor_of(const Record& record) {
  if (record.gpu) return *record.gpu;
  if (record.device == "cuda") return "an unnamed GPU";
  return record.cpu.empty() ? "an unnamed CPU" : record.cpu;
}

std::string Build::program() const {
  if (version.empty()) return commit.empty() ? "" : "spbench at commit " + commit;
  return "spbench " + version + (commit.empty() ? "" : " (commit " + commit + ')');
}

Builds::Builds(const std::vector<SavedResults>& files, bool merges_hosts)
    : merges_hosts_(merges_hosts) {
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      if (!compiler_flags_of(record)) continue;
      for (const Scope& scope : scopes_of(record, file))
        first_builds_.try_emplace(scope, own_build(record));
    }
  }
}

Hardware Builds::hardware_of(const Record& record) const {
  return {processor_of(record), merges_hosts_ ? "" : record.host};
}

Build Builds::of(const Record& record, const SavedResults& file) const {
  if (compiler_flags_of(record)) return own_build(record);
  for (const Scope& scope : scopes_of(record, file)) {
    const auto found = first_builds_.find(scope);
    if (found != first_builds_.end() &&
        record.compiler.value_or(found->second.compiler) == found->second.compiler)
      return found->second;
  }
  return own_build(record);
}

std::vector<Builds::Scope> Builds::scopes_of(const Record& record, const SavedResults& file) const {
  const Hardware hardware = hardware_of(record);
  const std::string program = record.version + ' ' + record.commit.value_or("");
  return {{hardware, program, &file, record.time.value_or("")},
          {hardware, program, &file, ""},
          {hardware, program, nullptr, ""}};
}

std::vector<Record> with_plugin_builds(std::span<const Record* const> records) {
  std::map<std::string, std::set<std::string>> builds;
  for (const Record* record : records) {
    if (const std::string build = plugin_build_of(*record); !build.empty())
      builds[record->variant].insert(build);
  }
  std::vector<Record> marked;
  for (const Record* record : records) {
    Record& own = marked.emplace_back(*record);
    const std::string build = plugin_build_of(own);
    if (build.empty() || builds[own.variant].size() < 2) continue;
    own.options = (own.options ? *own.options + '/' : "") + "build=" + build;
    own.name += "/build=" + build;
  }
  return marked;
}

}  // namespace spbench::report
