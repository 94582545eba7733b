#pragma once

#include <vector>

#include "base/system/team.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::tensor_slim {

/// The runs of neighbouring modes whose products are cheaper from one shared walk over the entries.
/// The last mode is the neighbour of the first, as it is in CP's iterations.
std::vector<ModeGroup> group_modes(const CooTensor& tensor, const Problem& problem,
                                   const Team& team);

}  // namespace spbench::tensor_slim
