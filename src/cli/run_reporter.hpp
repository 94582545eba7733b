#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bench/run/ledger.hpp"
#include "cli/console.hpp"
#include "cli/crash_guard.hpp"
#include "cli/exit_code.hpp"
#include "results/result_output.hpp"

namespace spbench::cli {

/// Saves a run's records, tells the user what needs attention, and works out the exit code.
class RunReporter : public Console, public CaseGuard {
 public:
  /// `preview`, if not null, makes text for standard error from the same records.
  RunReporter(bool quiet, ResultOutput& output, std::unique_ptr<Emitter> preview,
              bool warns_of_skips);

  /// For a run without a worker process.
  void expect_kernels_in_process() { has_kernels_in_process_ = true; }

  void on_start(const Environment& environment) override;
  void on_input_error(const Error& error) override;
  void on_kept(const Record& record) override;
  void on_record(const Record& record) override;
  void on_matrix_done() override;

  void arm(const std::vector<Record>& unreported, const std::vector<Record>& at_risk,
           std::optional<double> timeout_seconds) override;
  void disarm() override { crash_guard_.reset(); }

  bool has_new_records() const { return has_new_records_; }

  /// `named_variants` are those that the user asked for by name.
  ExitCode conclude(const std::vector<std::string>& named_variants);

 private:
  ResultOutput& output_;
  std::unique_ptr<Emitter> preview_;
  bool warns_of_skips_;
  bool has_new_records_ = false;
  bool has_kept_outdated_ = false;
  bool has_kernels_in_process_ = false;
  std::optional<CrashGuard> crash_guard_;
  std::set<std::string> long_reasons_;  ///< Those shown already.
  ExitCode code_ = ExitCode::done;
  std::set<std::string> variants_run_;
  std::map<std::string, std::string> skip_reasons_;  ///< The first for each variant.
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
