// The product of two sparse matrices, which is how two tensors are contracted.
#pragma once

#include <memory>

#include "data/tensor/contraction.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitive.hpp"
#include "spbench/options.hpp"

namespace spbench {

const Primitive& spgemm_primitive();

/// The option that has a kernel find the structure once, and the key of its parameter.
inline constexpr const char* reuse_structure_option = "reuse-structure";

/// Of the result, as spbench's own kernels store it.
double expected_bytes(const Contraction& contraction, Dtype dtype);

/// Throws ResourceError with the estimates, and with the modes that would fit.
[[noreturn]] void refuse_for_size(const Contraction& contraction, const Problem& problem,
                                  const OutOfMemory& error);

/// Arranges the contraction for a kernel. Throws ResourceError, with the estimates, if its result
/// cannot fit, and Unsupported.
SparseInput input_for(const std::shared_ptr<Contraction>& contraction, const Problem& problem);

}  // namespace spbench
