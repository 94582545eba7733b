// The options that several commands have.
#pragma once

#include "cli/commands.hpp"
#include "plan/run_options.hpp"

namespace spbench::cli {

/// Adds a group of `run`'s options. The help lists later options under the same heading.
void add_options(CLI::App& command, OptionGroup group, RunOptions& options);

/// The heading of a group in the help.
const char* heading_of(OptionGroup group);

void add_quiet(CLI::App& command, bool& quiet);

}  // namespace spbench::cli
