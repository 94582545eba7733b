#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"

namespace spbench {

enum class ErrorStream { with_output, apart };

struct ProcessResult {
  std::optional<int> exit_code;  ///< Empty if a signal ended it.
  int signal = 0;
  std::string output;
  std::string errors;  ///< Standard error, if it was kept apart.

  bool succeeded() const { return exit_code == 0; }
};

/// "it crashed: Segmentation fault (signal 11)"
std::string describe_signal(int signal);
/// The same for any status that `waitpid` gives.
std::string describe_ending(int status);

/// Runs a program from PATH, without a shell and with no input, and waits for it.
/// Throws ResourceError if it cannot be started. It is killed at the deadline, with a Timeout, and
/// when the work is asked to stop, with Interrupted. `variable`, as "NAME=value", replaces that one
/// in its environment.
ProcessResult run_process(std::vector<std::string> command,
                          ErrorStream error_stream = ErrorStream::with_output,
                          const Deadline& deadline = {}, std::string variable = "");

}  // namespace spbench
