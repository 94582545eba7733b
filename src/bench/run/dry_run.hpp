// Finds out what would stop a run, without loading a tensor or timing a kernel.
#pragma once

#include "spbench/run.hpp"

namespace spbench {

/// Reads the top of each file, and loads the user's kernels and the Python packages. The observer
/// gets each input's error, and a record without times for each case, with the status that it can
/// be seen to have. The batch must be valid.
void foresee_records(const Batch& batch, Observer& observer);

}  // namespace spbench
