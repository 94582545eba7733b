// The cost model of TTMc's trees. A node costs as much as its parent's sum is wide, so the order of
// the levels can change the work tenfold.
#pragma once

#include <span>
#include <vector>

#include "base/system/team.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/csf/packed_trees.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/formats/slim/tuning.hpp"

namespace spbench {

/// The cycles that a node of `mode` costs, where `above` are the modes of the levels above it.
double node_cycles(const CooTensor& tensor, ModeSet above, std::size_t mode, const Problem& problem,
                   const slim::Tuning& tuning);

/// The cheapest tree for each of these roots.
std::vector<TreeLevels> choose_levels(const CooTensor& tensor, std::span<const std::size_t> roots,
                                      const Problem& problem, const slim::Tuning& tuning,
                                      const Team& team);

}  // namespace spbench
