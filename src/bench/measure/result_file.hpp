// The file of `--write-result`.
#pragma once

#include "base/system/processes.hpp"
#include "data/dense/result_entries.hpp"

namespace spbench {

/// As .npy or .npz if the sink is named so. Otherwise as .tns, in the order of the coordinates if
/// it was reordered, or as a ktensor. The first process, which alone has a sink, writes every
/// process's rows.
void write_result(const CaseResult& result, ByteSink* sink, const Processes& processes);

}  // namespace spbench
