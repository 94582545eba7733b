// A file of two columns may be an edge list, or a vector in FROSTT's form. One fraction on its last
// line would settle that, so it is parsed as a vector and judged at the end.
#pragma once

#include "data/io/text/body_reader.hpp"

namespace spbench {

/// Notes the first of `values` that is 0 and the first that cannot be a vertex id. The entries in
/// `range` come from consecutive lines, starting at `line`.
void survey_second_column(const Numbers& values, Range range, Index line, Findings& findings);

/// Turns the header and the body into those of an edge list if the file is one. Otherwise it may
/// add a remark on why the file stays a vector.
void settle_two_columns(Header& header, Body& body, const ReadSettings& settings);

}  // namespace spbench
