#pragma once

#include <array>
#include <exception>
#include <utility>

namespace spbench::cli {

enum class ExitCode {
  done = 0,
  regression = 1,
  bad_input = 2,
  kernel_fault = 3,
  machine_could_not = 4
};

inline constexpr std::array exit_code_meanings{
    std::pair{ExitCode::done, "Done; some cases may be skipped"},
    std::pair{ExitCode::regression, "compare or gate found a regression"},
    std::pair{ExitCode::bad_input, "Bad usage or bad input"},
    std::pair{ExitCode::kernel_fault, "A kernel was wrong or failed"},
    std::pair{ExitCode::machine_could_not,
              "A resource was missing or ran out: memory, disk, compiler or network"}};

ExitCode exit_code_for(const std::exception& error);

/// A wrong kernel outranks bad input, which outranks what the machine lacks.
ExitCode graver(ExitCode a, ExitCode b);

}  // namespace spbench::cli
