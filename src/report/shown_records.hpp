#pragma once

#include <vector>

#include "results/saved_results.hpp"

namespace spbench::report {

/// The results as a report may show them. A report may go to blind review, so each path becomes
/// "[path 1]" and the like, and no text names a host. Only the field `host` is kept, to sort by.
/// A synthetic tensor says so in its name.
std::vector<SavedResults> as_shown(std::vector<SavedResults> files);

}  // namespace spbench::report
