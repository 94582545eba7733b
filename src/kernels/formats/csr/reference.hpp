#pragma once

#include "kernels/formats/packed.hpp"

namespace spbench {

/// The kernel that needs no compiler. It is timed and checked like any other; the answer that all
/// are checked against comes from primitives/spmm.
std::unique_ptr<Packed> plan_reference(const SparseInput& input, const Problem& problem,
                                       const Team& team);

}  // namespace spbench
