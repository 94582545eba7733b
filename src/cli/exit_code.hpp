#pragma once

#include <exception>

namespace spbench::cli {

enum class ExitCode {
  done = 0,
  regression = 1,
  bad_input = 2,
  kernel_fault = 3,
  machine_could_not = 4
};

ExitCode exit_code_for(const std::exception& error);

/// A wrong kernel outranks bad input, which outranks what the machine lacks.
ExitCode graver(ExitCode a, ExitCode b);

}  // namespace spbench::cli
