// The GPU's side of the registry.
#pragma once

#include "backends/cuda/gpu_matrix.hpp"
#include "formats/registry.hpp"

namespace spbench::cuda {

/// Each format's usual one first.
std::vector<Kernel> all_kernels();

/// Every other kernel on the GPU is spbench's own.
inline bool is_cusparse(const Variant& variant) {
  return variant.device == Device::cuda && variant.is_prebuilt;
}

}  // namespace spbench::cuda
