#pragma once

#include <string>
#include <vector>

namespace spbench {

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program from PATH, without a shell and with no input, and waits for it.
/// Throws ResourceError if it cannot be started.
ProcessResult run_process(std::vector<std::string> command);

}  // namespace spbench
