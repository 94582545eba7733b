#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/exit_code.hpp"

namespace spbench::cli {

/// Reports the errors of a run, real or dry, and works out its exit code.
class RunVerdict : public Console {
 public:
  using Console::Console;

  void on_input_error(const Error& error) override;
  void on_kept(const Record& record) override;
  void on_record(const Record& record) override;

  bool has_new_records() const { return has_new_records_; }
  /// `named_variants` are those that the user asked for by name.
  ExitCode conclude(const std::vector<std::string>& named_variants);

 private:
  bool has_new_records_ = false;
  ExitCode code_ = ExitCode::done;
  std::set<std::string> long_reasons_;  ///< Those shown already.
  std::set<std::string> variants_run_;
  std::map<std::string, std::string> skip_reasons_;  ///< The first for each variant.
};

}  // namespace spbench::cli
