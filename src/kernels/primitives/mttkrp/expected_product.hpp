#pragma once

#include <vector>

#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/reference/reference.hpp"

namespace spbench {

/// The right answer of MTTKRP for one output mode. The tensor and the factors must outlive it.
Reference expected_product(const CooTensor& tensor, std::size_t output,
                           const std::vector<const Bytes*>& factors, const Problem& problem,
                           Strictness strictness);

}  // namespace spbench
