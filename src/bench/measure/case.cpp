#include "bench/measure/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace spbench {

std::string work_of(const Case& which) {
  std::string work = fmt::format("{}/{}/{}/{}", which.op->name, name_of(which.problem.dtype),
                                 which.problem.k, name_of(which.reorder));
  for (const auto& [name, value] : which.settings) work += '/' + value;
  return work;
}

std::vector<Record> with_steps(const Record& whole, const Case& which) {
  std::vector<Record> records{whole};
  if (!which.op->has_step_records && !which.wants_steps) return records;
  for (const std::string_view step : which.op->steps) {
    Record& record = records.emplace_back(whole);
    const std::string suffix = fmt::format("/{}", step);
    record.name.insert(std::min(whole.tensor.size() + 1 + whole.op.size(), whole.name.size()),
                       suffix);
    record.op += suffix;
  }
  return records;
}

}  // namespace spbench
