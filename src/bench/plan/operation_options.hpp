// The options that belong to one operation, and the cases that they ask for.
#pragma once

#include "base/option.hpp"
#include "bench/measure/case.hpp"

namespace spbench {

/// Giving one selects the operation, and puts its value in the case's name.
const std::vector<Option>& own_options(const Operation& op);

/// The case once for each output mode that the options list, with the values of the operation's own
/// options. `order` is the tensor's, or 0 if it is not known yet. Throws InputError.
std::vector<Case> with_own_options(Case which, const RunOptions& options, std::size_t order);

}  // namespace spbench
