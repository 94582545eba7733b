// Rows cut at the borders of column panels, each as wide as a core's cache can hold of the operand.
#pragma once

#include "kernels/formats/problem.hpp"
#include "kernels/formats/slim/segments.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench::slim {

/// True if the operand is too large for that cache, and the segments are long enough to pay for
/// adding them up.
bool gains_from_panels(const Matrix& matrix, const Problem& problem, const Tuning& tuning);

/// The segments are the pieces that have entries, panel after panel, with a border after each. A
/// panel has 2^`panel_bits` columns.
Segments cut_into_panels(const Matrix& matrix, const Problem& problem, Index panel_bits,
                         const Team& team);

}  // namespace spbench::slim
