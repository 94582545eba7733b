// The GPU's side of the registry.
#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::cuda {

/// Each format's usual one first.
std::vector<Registration> variants();

/// Every other kernel on the GPU is spbench's own.
inline bool is_cusparse(const Variant& variant) {
  return variant.device == Device::cuda && variant.is_prebuilt;
}

}  // namespace spbench::cuda
