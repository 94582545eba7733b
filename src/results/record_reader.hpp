// One saved record. Both throw InputError, which names the field.
#pragma once

#include <string>
#include <vector>

#include "base/json_value.hpp"
#include "spbench/record.hpp"

namespace spbench {

Record record_from_json(const Json& object);
Record record_from_csv(const std::vector<std::string>& header,
                       const std::vector<std::string>& cells);

}  // namespace spbench
