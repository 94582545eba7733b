#include "results/build_stamps.hpp"
#include "base/text.hpp"

namespace spbench {
namespace {

std::string hash_in_sources(const Record& record, const std::string& key) {
  return find_setting(record.sources.value_or(""), ' ', key).value_or("");
}

}  // namespace

std::optional<std::string> compiler_flags_of(const Record& record) {
  constexpr const char* hash_of_no_flags = "2d068005";
  if (record.compiler_flags) return record.compiler_flags;
  const std::string hash = hash_in_sources(record, "flags");
  if (hash.empty()) return record.compiler ? std::optional<std::string>("") : std::nullopt;
  if (hash == hash_of_no_flags) return "";
  if (plugin_build_of(record).empty()) return "flags " + hash;
  // A plugin's hash also covers --plugin-flags.
  return record.commit ? std::optional<std::string>("") : std::nullopt;
}

std::string plugin_build_of(const Record& record) {
  const std::string source = hash_in_sources(record, "plugin");
  return source.empty() ? "" : source.substr(0, 4) + hash_in_sources(record, "flags").substr(0, 4);
}

}  // namespace spbench
