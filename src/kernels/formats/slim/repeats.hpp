// Rows that equal the row above, in columns and values. A tensor has them when one mode adds
// nothing to another, as when each author of a paper has the paper's words.
#pragma once

#include "kernels/formats/slim/segments.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench::slim {

/// True if, in a sample of the rows, the repeats hold enough entries to pay for copying every row
/// of the result.
bool gains_from_repeats(const Matrix& matrix, const Tuning& tuning);

/// Each run of equal rows becomes one segment.
Segments share_repeats(const Matrix& matrix, const Team& team);

}  // namespace spbench::slim
