// A case's identity, which is known without loading anything. Saved results are matched by it.
#pragma once

#include <string>
#include <vector>

#include "plan/sweep.hpp"

namespace spbench {

/// Each input's tensor name, with as much of its path as tells it from the others.
/// Throws InputError if a path is given twice.
std::vector<std::string> label_inputs(const std::vector<std::string>& paths);

/// A record that has only the fields that say which case it is. `column_modes` stands in for the
/// options' own, and is empty for the default.
Record identify(const std::string& tensor, const Case& which, const RunOptions& options,
                const std::string& column_modes);

/// A case's records: its own, and for `gcn` then a copy for each step, named after it.
std::vector<Record> with_steps(const Record& whole, Op op);

/// "1,3", sorted and without repeats.
std::string modes_text(const std::vector<int>& modes);

}  // namespace spbench
