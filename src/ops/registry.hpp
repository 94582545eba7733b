#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ops/operation.hpp"

namespace spbench {

const std::vector<const Operation*>& all_operations();

/// These throw InputError.
const Operation& find_operation(Op id);
const Operation& find_operation(const std::string& name);

/// The operations for which `is_wanted` holds, as "spmv, spmm and mul".
std::string list_operations(const std::function<bool(const Operation&)>& is_wanted);

}  // namespace spbench
