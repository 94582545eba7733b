// Every primitive, format and kernel that a user can name.
#pragma once

#include "kernels/jit/compiler.hpp"
#include "kernels/primitive.hpp"

namespace spbench {

const std::vector<const Primitive*>& all_primitives();

/// Each has its own variants, and those that the primitives, the libraries and the GPU add.
const std::vector<Format>& all_formats();

std::vector<std::string_view> format_names();

/// Where formats of both kinds have the name, `kind` chooses. Throws InputError.
const Format& find_format(std::string_view name, SparseKind kind = SparseKind::matrix);

/// The formats that have this parameter. Throws InputError if none has.
std::vector<const Format*> formats_with_parameter(std::string_view name);

/// The values of formats' parameters, by name.
using ParameterValues = std::map<std::string, Parameter::Values>;

/// The problem once for each combination of the format's own parameters. `order` is the tensor's,
/// or 0 if it is not known. Throws InputError if a value does not suit it.
std::vector<Problem> with_parameters(const Problem& problem, const Format& format,
                                     const ParameterValues& given, std::size_t order);

struct KernelChoice {
  const Format* format = nullptr;
  const Variant* variant = nullptr;
  Device device = Device::cpu;  ///< Where it is asked to run. It is skipped if that is not its own.

  bool operator==(const KernelChoice&) const = default;
};

/// Those for matrices and then those for tensors. Within each kind, the CPU's come first.
const std::vector<KernelChoice>& registered_kernels();

std::vector<KernelChoice> cpu_kernels(SparseKind kind = SparseKind::matrix);

/// True for the one that runs if only its format and device are named.
bool is_usual(const KernelChoice& kernel);

/// Why it cannot run on this machine, if so.
std::optional<std::string> obstacle_to(const KernelChoice& kernel, const Compiler& compiler);

std::vector<std::string_view> variant_names(const std::vector<KernelChoice>& kernels);

/// Throws InputError.
KernelChoice find_variant(std::string_view name,
                          const std::vector<KernelChoice>& kernels = registered_kernels());

}  // namespace spbench
