// The file of `--write-result`.
#pragma once

#include <string>

#include "base/system/processes.hpp"
#include "data/dense/result_entries.hpp"

namespace spbench {

enum class ResultForm { entries, cp_model, tucker_model };

/// Throws InputError unless a file of this name can hold such a result.
void require_name_for(ResultForm form, const std::string& path);

/// As .npy or .npz if the sink is named so. Otherwise as .tns, in the order of the coordinates if
/// it was reordered, or as a ktensor. The first process, which alone has a sink, writes every
/// process's rows.
void write_result(const CaseResult& result, ByteSink* sink, const Processes& processes);

}  // namespace spbench
