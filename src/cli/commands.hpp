#pragma once

#include <functional>
#include <string>

#include "cli/exit_code.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace spbench::cli {

/// What a command does once its options have been parsed. It gets the command line, quoted.
using Action = std::function<ExitCode(const std::string& command_line)>;

// Each declares its command's options.
Action define_run(CLI::App& command);
Action define_list(CLI::App& command);
Action define_info(CLI::App& command);
Action define_convert(CLI::App& command);
Action define_gen(CLI::App& command);
Action define_order(CLI::App& command);
Action define_source(CLI::App& command);
Action define_compare(CLI::App& command);
Action define_gate(CLI::App& command);
Action define_fetch(CLI::App& command);
Action define_report(CLI::App& command);
Action define_doc(CLI::App& command);

}  // namespace spbench::cli
