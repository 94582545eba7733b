#include "ops/operation.hpp"

#include "backends/kernels.hpp"

namespace spbench {

std::string Operation::why_not(const Variant& variant) const {
  if (variant.keeps_modes && !keeps_modes)
    return "it works on a tensor and not on a flattened matrix, so it needs --op mttkrp or cp";
  std::vector<std::string_view> able;
  for (const Kernel& kernel : registered_kernels()) {
    if (kernel.device == Device::cpu && entry_for(*kernel.variant))
      able.push_back(kernel.variant->name);
  }
  return fmt::format("it does not do {}; the variants that do are {}", name, fmt::join(able, ", "));
}

}  // namespace spbench
