#pragma once

#include <optional>

#include "formats/problem.hpp"
#include "system/team.hpp"

namespace spbench::slim {

/// A matrix whose rows are cut at the borders of column panels, each as wide as a core's cache can
/// hold of the operand.
struct Panels {
  Matrix segments;        ///< Its rows are the pieces that have entries, panel after panel.
  Buffer<Index> borders;  ///< Where each panel's segments end, ascending.
  /// For each row of the whole matrix, its segments, as CSR without values.
  Buffer<Index> offsets;
  Buffer<Index> ids;
};

/// True if the operand is too large for that cache, and the segments are long enough to pay for
/// adding them up.
bool gains_from_panels(const Matrix& matrix, const Problem& problem);

/// Empty if memory is too short.
std::optional<Panels> cut_into_panels(const Matrix& matrix, const Problem& problem,
                                      const Team& team);

}  // namespace spbench::slim
