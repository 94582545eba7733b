#include "cli/run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/choices.hpp"

namespace spbench::cli {

void RunVerdict::on_input_error(const Error& error) {
  this->error(error.what());
  code_ = graver(code_, exit_code_for(error));
}

void RunVerdict::on_kept(const Record& record) {
  if (record.status == Status::ok) variants_run_.insert(record.variant);
}

void RunVerdict::on_record(const Record& record) {
  has_new_records_ = true;
  const std::string reason = record.reason.value_or("");
  if (record.status == Status::skipped) {
    skip_reasons_.emplace(record.variant, reason);
    return;
  }
  variants_run_.insert(record.variant);
  if (record.status == Status::ok) return;
  const bool is_repeat =
      reason.find('\n') != std::string::npos && !long_reasons_.insert(reason).second;
  error(fmt::format("{}: {}: {}", record.name, name_of(record.status),
                    is_repeat ? "as above" : reason));
  code_ = graver(code_, ExitCode::kernel_fault);
}

ExitCode RunVerdict::conclude(const std::vector<std::string>& named_variants) {
  const auto complain = [&](const std::string& text) {
    error(text);
    code_ = graver(code_, ExitCode::machine_could_not);
  };
  if (variants_run_.empty()) {
    if (code_ == ExitCode::done && has_new_records_)
      complain("every case was skipped: " + skip_reasons_.begin()->second);
    return code_;
  }
  for (const auto& [variant, reason] : skip_reasons_) {
    if (!variants_run_.contains(variant) && std::ranges::count(named_variants, variant) > 0) {
      complain(fmt::format("every case of {} was skipped: {}", variant, reason));
    }
  }
  return code_;
}

}  // namespace spbench::cli
