// `run --config`. A key is an option's long name, and its value goes through that option's parser.
#pragma once

#include <string>
#include <vector>

#include "cli/run_command.hpp"

namespace spbench::cli {

/// Those of data/suites, which are built into the program.
std::vector<std::string> suite_names();

struct ConfiguredRun {
  RunCommand whole;
  Batch batch;
};

/// `config` is a file or a suite's name. The options that `given` has parsed override a [[tensor]]
/// table's, and those the top level's. Throws InputError.
ConfiguredRun apply_config(const std::string& config, const CLI::App& given);

}  // namespace spbench::cli
