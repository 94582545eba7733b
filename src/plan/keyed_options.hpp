// The options whose values have the form KEY=VALUE: `--plugin-param` and `--label`.
#pragma once

#include "base/option.hpp"

namespace spbench {

Option plugin_parameter_option();
Option label_option();

/// Throws InputError if a key or a value could not be told apart in a record.
void validate_keyed_options(const RunOptions& options);

}  // namespace spbench
