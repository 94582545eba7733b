#pragma once

#include <string>
#include <vector>

#include "results/saved_results.hpp"

namespace spbench::report {

struct PageOptions {
  std::string baseline{};  ///< A variant. Empty takes each operation's usual one.
  bool merges_hosts = false;
};

/// One HTML page that needs no other file. Warns if no case of the baseline was timed.
std::string draw_page(const std::vector<SavedResults>& files, const PageOptions& options,
                      Observer& observer);

}  // namespace spbench::report
