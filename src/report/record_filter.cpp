#include "report/record_filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/suggestion.hpp"
#include "base/text.hpp"
#include "results/field_text.hpp"
#include "results/labels.hpp"

namespace spbench::report {
namespace {

/// A label goes before a field of its name, since `commit` may be either.
std::map<std::string, std::string> fields_of(const Record& record) {
  std::map<std::string, std::string> fields = labels_of(record);
  for_each_field(record, [&](const char* name, const auto& value) {
    fields.emplace(name, field_text(value));
  });
  fields.emplace("rank", fields.at("k"));
  return fields;
}

[[noreturn]] void refuse_field(const std::string& name) {
  std::vector<std::string_view> names;
  const Record blank;
  for_each_field(blank,
                 [&](const char* field, const auto& /*value*/) { names.emplace_back(field); });
  throw InputError(fmt::format("--where: the records have no field or label {}{}", excerpt(name),
                               did_you_mean(name, names)));
}

}  // namespace

void keep_where(const std::string& condition, std::vector<SavedResults>& files,
                Observer& observer) {
  const std::size_t sign = condition.find('=');
  if (sign == std::string::npos)
    throw InputError(fmt::format("--where: {} is not of the form k=8,16", excerpt(condition)));
  const std::string name = condition.substr(0, sign);
  const std::string list = condition.substr(sign + 1);
  const std::vector<std::string> wanted = split_at(list, ',');
  std::set<std::string> present;
  std::size_t kept = 0;
  for (SavedResults& file : files) {
    std::erase_if(file.records, [&](const Record& record) {
      const auto fields = fields_of(record);
      if (!fields.contains(name)) return true;
      const std::string& value = *present.insert(fields.at(name)).first;
      // A value may itself have a comma.
      return value != list && std::ranges::count(wanted, value) == 0;
    });
    kept += file.records.size();
  }
  if (present.empty()) refuse_field(name);
  if (kept == 0) {
    constexpr std::size_t most_shown = 12;
    std::vector<std::string> shown;
    for (const std::string& value : present) {
      if (shown.size() < most_shown) shown.push_back(excerpt(value));
    }
    throw InputError(fmt::format("--where: no record has {}; the values there include {}",
                                 condition, fmt::join(shown, ", ")));
  }
  for (const std::string& value : wanted) {
    if (!present.contains(value) && !present.contains(list))
      observer.on_warning(fmt::format("--where: no record has {}={}", name, value));
  }
}

}  // namespace spbench::report
