#include "cli/run_reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "base/timing/statistics.hpp"
#include "bench/run/worker.hpp"

namespace spbench::cli {
namespace {

constexpr double noisy_spread = 0.05;

}  // namespace

RunReporter::RunReporter(bool quiet, ResultOutput& output, std::unique_ptr<Emitter> preview,
                         bool warns_of_skips)
    : RunVerdict(quiet),
      output_(output),
      preview_(std::move(preview)),
      warns_of_skips_(warns_of_skips) {}

void RunReporter::on_start(const Environment& environment) {
  output_.start(environment);
  // The outputs hold descriptors of their own by now.
  if (has_kernels_in_process_) divert_standard_output();
}

void RunReporter::arm(const std::vector<Record>& unreported, const std::vector<Record>& at_risk,
                      std::optional<double> timeout_seconds) {
  crash_guard_.emplace(output_, unreported, at_risk, timeout_seconds);
}

void RunReporter::on_kept(const Record& record) {
  output_.keep(record);
  RunVerdict::on_kept(record);
}

void RunReporter::on_record(const Record& record) {
  clear_progress();
  if (!output_.add(record) && !std::exchange(has_kept_outdated_, true)) {
    on_warning(fmt::format("cases that cannot run again keep their earlier records, such as {}",
                           record.name));
  }
  if (preview_) show(preview_->record(record));

  if (record.status == Status::skipped && warns_of_skips_)
    on_warning(fmt::format("{}: skipped: {}", record.name, record.reason.value_or("")));
  RunVerdict::on_record(record);
  if (relative_spread(record) > noisy_spread) noisy_cases_.push_back(record.name);
}

void RunReporter::on_matrix_done() {
  clear_progress();
  if (!noisy_cases_.empty()) {
    const std::size_t others = noisy_cases_.size() - 1;
    on_warning(
        fmt::format("noisy samples: the median is uncertain by over {:.0f}% for {}{}; "
                    "close other programs, or raise --min-time",
                    noisy_spread * 100, noisy_cases_.front(),
                    others > 0 ? " and " + counted(others, "other case", "other cases") : ""));
    noisy_cases_.clear();
  }
  output_.matrix_done();
  if (preview_) show(preview_->matrix_done());
}

}  // namespace spbench::cli
