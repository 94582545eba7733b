#include "cli/crash_guard.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>

#include "base/system/subprocess.hpp"
#include "base/text.hpp"
#include "cli/exit_code.hpp"

namespace spbench::cli {
namespace {

std::atomic<CrashGuard*> active_guard{nullptr};

/// 0 stands for exit().
constexpr std::array fatal_signals{0, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

std::string describe_ending(int signal, std::optional<double> timeout_seconds) {
  if (signal == 0) return "it called exit()";
  if (signal == SIGTERM) return "it crashed on another rank, or the job was cancelled";
  if (signal == SIGALRM) return timeout_reason(timeout_seconds.value_or(0));
  return describe_signal(signal);
}

}  // namespace

CrashGuard::CrashGuard(ResultOutput& output, const std::vector<Record>& unsaved,
                       const std::vector<Record>& at_risk, std::optional<double> timeout_seconds)
    : file_(&output.file_for_ending()), has_alarm_(timeout_seconds.has_value()) {
  std::vector<int> signals(fatal_signals.begin(), fatal_signals.end());
  if (at_risk.front().ranks > 1) signals.push_back(SIGTERM);
  if (has_alarm_) signals.push_back(SIGALRM);
  for (const int signal : signals) {
    const std::string reason = describe_ending(signal, timeout_seconds);
    std::vector<Record> records = unsaved;
    for (const Record& record : at_risk) {
      records.emplace_back(record).status = Status::failed;
      records.back().reason = reason;
    }
    endings_.push_back({signal,
                        output.ending_with(records),
                        fmt::format("error: {}: failed: {}; no later case ran\n",
                                    printable(at_risk.front().name), reason),
                        {}});
  }
  arm();
  if (timeout_seconds)
    alarm(
        static_cast<unsigned>(std::min(std::ceil(*timeout_seconds + timeout_grace_seconds), 1e9)));
}

CrashGuard::CrashGuard() {
  for (const int signal : fatal_signals) endings_.push_back({signal, {}, {}, {}});
  arm();
}

void CrashGuard::arm() {
  [[maybe_unused]] static const int registered = std::atexit([] { end_process(0); });
  active_guard = this;
  struct sigaction action {};
  action.sa_handler = end_process;
  action.sa_flags = SA_ONSTACK;
  for (Ending& ending : endings_) {
    if (ending.signal != 0) sigaction(ending.signal, &action, &ending.previous);
  }
}

CrashGuard::~CrashGuard() {
  if (has_alarm_) alarm(0);
  for (const Ending& ending : endings_) {
    if (ending.signal != 0) sigaction(ending.signal, &ending.previous, nullptr);
  }
  active_guard = nullptr;
}

void CrashGuard::end_process(int signal) {
  const CrashGuard* guard = active_guard;
  if (guard == nullptr) return;
  // All of a team's threads tend to crash together, and only one may write.
  static std::atomic_flag is_taken;
  while (is_taken.test_and_set()) pause();
  for (const Ending& ending : guard->endings_) {
    if (ending.signal != signal || guard->file_ == nullptr) continue;
    if (!ending.output.empty()) guard->file_->finish_from_signal_handler(ending.output);
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, ending.message.data(), ending.message.size());
  }
  _exit(static_cast<int>(ExitCode::kernel_fault));
}

}  // namespace spbench::cli
