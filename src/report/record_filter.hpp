// `report --where`.
#pragma once

#include <string>
#include <vector>

#include "results/saved_results.hpp"

namespace spbench::report {

/// Keeps the records that meet a condition such as "k=8,16", which names a field or a label.
/// Throws InputError if none does, and warns of a value that none has.
void keep_where(const std::string& condition, std::vector<SavedResults>& files, Observer& observer);

}  // namespace spbench::report
