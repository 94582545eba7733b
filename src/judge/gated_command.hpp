#pragma once

#include <string>
#include <vector>

#include "spbench/record.hpp"

namespace spbench {

/// Runs a command that prints `run`'s records, without a shell. `option` is what messages call it.
/// If it fails in a way that its records do not explain, throws the Error that suits its exit code,
/// with the end of what it said.
std::vector<Record> run_gated_command(const std::string& command, const std::string& option);

}  // namespace spbench
