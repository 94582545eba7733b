// Every kernel that a user can name: the formats' own, the libraries' and the GPU's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/registry.hpp"
#include "jit/compiler.hpp"

namespace spbench {

/// Those for the CPU, format by format: for matrices, or with `keeps_modes` for tensors.
std::vector<Kernel> cpu_kernels(bool keeps_modes = false);

/// Those of every device, the CPU's first, and after them those for tensors.
const std::vector<Kernel>& registered_kernels();

/// True for the one that runs if only its format and device are named.
bool is_usual(const Kernel& kernel);

/// Why it cannot run on this machine, if so.
std::optional<std::string> obstacle_to(const Kernel& kernel, const Compiler& compiler);

std::vector<std::string_view> variant_names(const std::vector<Kernel>& kernels);

/// Throws InputError.
Kernel find_variant(std::string_view name,
                    const std::vector<Kernel>& kernels = registered_kernels());

}  // namespace spbench
