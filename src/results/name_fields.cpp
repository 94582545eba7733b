#include "results/name_fields.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/parse.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('/') + 1); }

std::string_view take_last_part(std::string_view& name) {
  const std::string_view part = last_part(name);
  name.remove_suffix(std::min(part.size() + 1, name.size()));
  return part;
}

void restore(std::string& field, std::string_view spelling) {
  if (field.empty() || lowercase(field) == lowercase(spelling)) field = spelling;
}

void restore_from_options(Record& record) {
  for (const std::string& option : options_of(record)) {
    const std::string value = option.substr(option.find('=') + 1);
    if (option.starts_with("dtype=")) restore(record.dtype, value);
    if (option.starts_with("device=")) restore(record.device, value);
    if (option.starts_with("k=") && !record.k) record.k = try_number<std::uint64_t>(value);
    if (option.starts_with("ranks=") && !record.ranks) record.ranks = try_number<int>(value);
  }
  restore(record.device, "cpu");
}

/// A name is TENSOR/OP/FORMAT/VARIANT/tTHREADS/OPTIONS. It is read from the end, since the tensor
/// and the operation may hold slashes.
void restore_from_name(Record& record, const std::set<std::string>& names) {
  std::string_view rest = record.name;
  while (last_part(rest).find('=') != std::string_view::npos) take_last_part(rest);
  const std::size_t options_start = rest.size() + 1;
  const std::string_view team = take_last_part(rest);
  const std::string_view variant = take_last_part(rest);
  const std::string_view format = take_last_part(rest);
  const std::size_t op_end = rest.size();
  take_last_part(rest);
  const std::optional<int> threads =
      team.starts_with('t') ? try_number<int>(team.substr(1)) : std::nullopt;
  if (!threads || rest.empty()) return;

  // A step such as gcn/sparse has the name of its case, with one part more.
  const bool has_case = names.contains(std::string(rest) + record.name.substr(op_end));
  if (record.op.empty() ? has_case : is_step(record)) take_last_part(rest);
  restore(record.tensor, rest);
  restore(record.op, record.name.substr(rest.size() + 1, op_end - rest.size() - 1));
  restore(record.format, format);
  restore(record.variant, variant);
  if (record.threads == 0) record.threads = *threads;
  if (!record.options && options_start < record.name.size())
    record.options = record.name.substr(options_start);
  restore_from_options(record);
}

}  // namespace

void restore_from_names(std::span<Record> records) {
  std::set<std::string> names;
  for (const Record& record : records) names.insert(record.name);
  for (Record& record : records) restore_from_name(record, names);
}

}  // namespace spbench
