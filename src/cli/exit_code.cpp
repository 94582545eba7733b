#include "cli/exit_code.hpp"

#include "spbench/error.hpp"

namespace spbench::cli {

ExitCode exit_code_for(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) return ExitCode::bad_input;
  if (dynamic_cast<const KernelError*>(&error) != nullptr) return ExitCode::kernel_fault;
  return ExitCode::machine_could_not;
}

ExitCode graver(ExitCode a, ExitCode b) {
  for (const ExitCode code : {ExitCode::kernel_fault, ExitCode::bad_input}) {
    if (a == code || b == code) return code;
  }
  return a == ExitCode::done ? b : a;
}

}  // namespace spbench::cli
