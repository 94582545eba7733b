#pragma once

#include <string>
#include <vector>

#include "bench/run/ledger.hpp"
#include "cli/crash_guard.hpp"
#include "cli/run_verdict.hpp"
#include "results/result_output.hpp"

namespace spbench::cli {

/// Saves a run's records, and tells the user what needs attention.
class RunReporter : public RunVerdict, public CaseGuard {
 public:
  /// `preview`, if not null, makes text for standard error from the same records.
  RunReporter(bool quiet, ResultOutput& output, std::unique_ptr<Emitter> preview,
              bool warns_of_skips);

  /// For a run without a worker process.
  void expect_kernels_in_process() { has_kernels_in_process_ = true; }

  void on_start(const Environment& environment) override;

  void on_kept(const Record& record) override;
  void on_record(const Record& record) override;
  void on_matrix_done() override;

  void arm(const std::vector<Record>& unreported, const std::vector<Record>& at_risk,
           std::optional<double> timeout_seconds) override;
  void disarm() override { crash_guard_.reset(); }

 private:
  ResultOutput& output_;
  std::unique_ptr<Emitter> preview_;
  bool warns_of_skips_;

  bool has_kept_outdated_ = false;
  bool has_kernels_in_process_ = false;
  std::optional<CrashGuard> crash_guard_;
  std::vector<std::string> noisy_cases_;
};

/// For the processes after the first.
class SilentReporter : public Observer, public CaseGuard {
 public:
  void arm(const std::vector<Record>& /*unreported*/, const std::vector<Record>& /*at_risk*/,
           std::optional<double> /*timeout_seconds*/) override {
    crash_guard_.emplace();
  }
  void disarm() override { crash_guard_.reset(); }

 private:
  std::optional<CrashGuard> crash_guard_;
};

}  // namespace spbench::cli
