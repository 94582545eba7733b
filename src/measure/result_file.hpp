// The file of `--write-result`.
#pragma once

#include "io/write_tensor.hpp"
#include "system/ranks.hpp"

namespace spbench {

struct CaseResult {
  EntryView entries;
  bool is_reordered = false;  ///< If so, the entries are not sorted.
};

/// As .tns, in the order of the coordinates if it was reordered. The first rank, which alone has
/// a sink, writes every rank's rows.
void write_result(const CaseResult& result, ByteSink* sink, const Ranks& ranks);

}  // namespace spbench
