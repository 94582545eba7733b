// The options whose values have the form KEY=VALUE: `--plugin-param` and `--label`.
#pragma once

#include "base/option.hpp"
#include "kernels/jit/compiler.hpp"
#include "spbench/observer.hpp"

namespace spbench {

Option plugin_parameter_option();
Option rival_option();
Option label_option();

/// Throws InputError if a key or a value could not be told apart in a record.
void validate_keyed_options(const RunOptions& options);

/// Warns of a macro whose values all give the same source, as after a typo or a #define in the
/// file.
void warn_of_idle_macros(const RunOptions& options, const std::string& plugin_file,
                         const Compiler& compiler, Observer& observer);

}  // namespace spbench
