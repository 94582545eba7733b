#include "ops/operation.hpp"

#include "backends/kernels.hpp"

namespace spbench {

std::string Operation::why_not(const Variant& /*variant*/) const {
  std::vector<std::string_view> able;
  for (const Kernel& kernel : cpu_kernels()) {
    if (entry_for(*kernel.variant)) able.push_back(kernel.variant->name);
  }
  return fmt::format("it does not do {}, as the variants {} do", name, fmt::join(able, ", "));
}

}  // namespace spbench
