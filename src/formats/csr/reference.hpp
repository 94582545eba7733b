#pragma once

#include "formats/format.hpp"

namespace spbench {

/// The kernel that needs no compiler. It is timed and checked like any other; the answer that all
/// are checked against comes from ops/spmm.
std::unique_ptr<PackedMatrix> plan_reference(const Matrix& matrix, const Problem& problem,
                                             const Team& team);

}  // namespace spbench
