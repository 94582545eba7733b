#include "bench/measure/case.hpp"

#include <algorithm>

namespace spbench {

std::string work_of(const Case& which) {
  std::string work = fmt::format("{}/{}/{}/{}", which.op->name, name_of(which.problem.dtype),
                                 which.problem.k, name_of(which.reorder));
  for (const auto& [name, value] : which.settings) work += '/' + value;
  return work;
}

std::vector<Record> with_steps(const Record& whole, const Operation& op) {
  std::vector<Record> records{whole};
  if (!op.has_step_records) return records;
  for (const std::string_view step : op.steps) {
    Record& record = records.emplace_back(whole);
    const std::string suffix = fmt::format("/{}", step);
    record.name.insert(std::min(whole.tensor.size() + 1 + whole.op.size(), whole.name.size()),
                       suffix);
    record.op += suffix;
  }
  return records;
}

}  // namespace spbench
