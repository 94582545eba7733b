#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "results/judge/metric.hpp"
#include "results/saved_results.hpp"

namespace spbench::report {

struct ReportOptions {
  std::string baseline{};  ///< A variant. Empty takes each operation's usual one.
  bool merges_hosts = false;
  std::string focus{};                    ///< The variant that the report is about, if any.
  std::string trend{};                    ///< The key of the label to follow, if any.
  std::optional<Metric> metric{};         ///< What the trend follows, if not the time of a call.
  std::vector<std::string> conditions{};  ///< As in "k=8,16".
  std::vector<std::string> renames{};     ///< As in "mine=Ours".
};

/// Warns if no case of the baseline was timed. Throws InputError if the records lack the kernel in
/// focus or the label.
Document compose_report(std::vector<SavedResults> files, ReportOptions options, Observer& observer);

}  // namespace spbench::report
