#pragma once

#include <span>

#include "spbench/record.hpp"

namespace spbench {

/// Users may drop columns from a file. This puts back those that the cases' names spell out, so
/// that different cases are never taken for one. A `k` or `dtype` that the name leaves out stays
/// empty.
void restore_from_names(std::span<Record> records);

}  // namespace spbench
