#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "results/saved_results.hpp"

namespace spbench::report {

struct ReportOptions {
  std::string baseline{};  ///< A variant. Empty takes each operation's usual one.
  bool merges_hosts = false;
  std::string focus{};  ///< The variant that the report is about, if any.
  std::string trend{};  ///< The key of the label to follow, if any.
};

/// Warns if no case of the baseline was timed. Throws InputError if the records lack the kernel in
/// focus or the label.
Document compose_report(const std::vector<SavedResults>& saved, const ReportOptions& options,
                        Observer& observer);

}  // namespace spbench::report
