#include "backends/kernels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "backends/backend.hpp"
#include "backends/cpu/cpu_backend.hpp"
#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/variants.hpp"
#include "backends/plugin/libraries.hpp"
#include "base/choices.hpp"
#include "base/text.hpp"

namespace spbench {

const Backend& backend_for(Device device) {
  return device == Device::cuda ? cuda_backend() : cpu_backend();
}

std::vector<Kernel> cpu_kernels(bool keeps_modes) {
  static const std::vector<Variant> libraries = library_variants();
  std::vector<Kernel> kernels;
  for (const Format& format : all_formats()) {
    if (format.keeps_modes != keeps_modes) continue;
    for (const Variant& variant : format.variants) kernels.push_back({&format, &variant});
    if (format.name != "csr") continue;
    for (const Variant& library : libraries) kernels.push_back({&format, &library});
  }
  return kernels;
}

const std::vector<Kernel>& registered_kernels() {
  static const std::vector<Kernel> kernels = [] {
    std::vector<Kernel> all = cpu_kernels();
    std::ranges::copy(cuda::all_kernels(), std::back_inserter(all));
    std::ranges::copy(cpu_kernels(true), std::back_inserter(all));
    return all;
  }();
  return kernels;
}

bool is_usual(const Kernel& kernel) {
  return kernel == *std::ranges::find_if(registered_kernels(), [&](const Kernel& other) {
           return other.format == kernel.format && other.device == kernel.device;
         });
}

std::optional<std::string> obstacle_to(const Kernel& kernel, const Compiler& compiler) {
  const Variant& variant = *kernel.variant;
  if (kernel.device != variant.device)
    return fmt::format("it runs with --device {} only", name_of(variant.device));
  return backend_for(kernel.device).obstacle_to(variant, compiler);
}

std::vector<std::string_view> variant_names(const std::vector<Kernel>& kernels) {
  std::vector<std::string_view> names;
  for (const Kernel& kernel : kernels) {
    if (std::ranges::count(names, kernel.variant->name) == 0) names.push_back(kernel.variant->name);
  }
  return names;
}

Kernel find_variant(std::string_view name, const std::vector<Kernel>& kernels) {
  for (const Kernel& kernel : kernels) {
    if (kernel.variant->name == name) return kernel;
  }
  throw InputError(fmt::format("there is no variant {}; the variants are {}", excerpt(name),
                               fmt::join(variant_names(kernels), ", ")));
}

}  // namespace spbench
