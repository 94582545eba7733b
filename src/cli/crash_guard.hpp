#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "results/result_output.hpp"

namespace spbench::cli {

/// For a run without a worker process. While it lives, a crash, a call of exit() or a timeout
/// completes the output with a `failed` record, and ends the process with exit code 3. A signal
/// handler can format nothing, so all the text is made beforehand. Only one may exist at a time.
class CrashGuard {
 public:
  /// `unsaved` go into the output before `at_risk`, which are a case's record and its steps'.
  CrashGuard(ResultOutput& output, const std::vector<Record>& unsaved,
             const std::vector<Record>& at_risk, std::optional<double> timeout_seconds);
  /// For a process that prints nothing. Its exit makes the launcher end the first process, which
  /// does.
  CrashGuard();
  ~CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;

 private:
  struct Ending {
    int signal;  ///< 0 for exit().
    std::string output;
    std::string message;
    struct sigaction previous;
  };

  void arm();
  static void end_process(int signal);

  OutputFile* file_ = nullptr;
  std::vector<Ending> endings_;
  bool has_alarm_ = false;
};

}  // namespace spbench::cli
