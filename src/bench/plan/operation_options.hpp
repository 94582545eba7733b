// The options that belong to one operation, and the cases that they ask for.
#pragma once

#include <vector>

#include "base/option.hpp"
#include "bench/measure/case.hpp"

namespace spbench {

/// The options that only some operations take.
std::vector<Option> operation_options();
bool takes_option(const Operation& op, const Option& option);
/// True if `--core` can take the place of its rank.
bool takes_core(const Operation& op);

/// The case once for each output mode that the options list, with the values of the operation's own
/// options. `order` is the tensor's, or 0 if it is not known yet. Throws InputError.
std::vector<Case> with_own_options(Case which, const RunOptions& options, std::size_t order);

}  // namespace spbench
