#include "kernels/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/choices.hpp"
#include "base/lists.hpp"
#include "base/suggestion.hpp"
#include "base/text.hpp"
#include "kernels/backends/cpu/cpu_backend.hpp"
#include "kernels/backends/cuda/cuda_backend.hpp"
#include "kernels/backends/cuda/variants.hpp"
#include "kernels/backends/plugin/libraries.hpp"
#include "kernels/backends/python/script.hpp"
#include "kernels/formats/alto/alto.hpp"
#include "kernels/formats/bsr/bsr.hpp"
#include "kernels/formats/coo/coo.hpp"
#include "kernels/formats/csc/csc.hpp"
#include "kernels/formats/csf/csf.hpp"
#include "kernels/formats/csr/csr.hpp"
#include "kernels/formats/dia/dia.hpp"
#include "kernels/formats/ell/ell.hpp"
#include "kernels/formats/hicoo/hicoo.hpp"
#include "kernels/formats/levels/levels.hpp"
#include "kernels/formats/sell/sell.hpp"
#include "kernels/formats/slim/slim.hpp"
#include "kernels/formats/tensor_coo/coo.hpp"
#include "kernels/formats/tensor_slim/slim.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/mul/mul.hpp"
#include "kernels/primitives/poisson/poisson.hpp"
#include "kernels/primitives/sddmm/sddmm.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"

namespace spbench {
namespace {

std::vector<Format> own_formats() {
  return {csr_format(), coo_format(),   csc_format(),    ell_format(),        sell_format(),
          bsr_format(), dia_format(),   levels_format(), slim_format(),       tensor_coo_format(),
          csf_format(), hicoo_format(), alto_format(),   tensor_slim_format()};
}

void add_to(std::vector<Format>& formats, const std::vector<Registration>& registrations) {
  for (const Registration& added : registrations) {
    std::vector<Variant>& variants =
        std::ranges::find_if(formats, [&](const Format& format) {
          return format.name == added.format && format.kind == added.variant.kind();
        })->variants;
    const auto known = std::ranges::find_if(variants, [&](const Variant& variant) {
      return variant.name == added.variant.name && variant.device == added.variant.device;
    });
    if (known == variants.end()) {
      variants.push_back(added.variant);
    } else {
      std::ranges::copy(added.variant.kernels, std::back_inserter(known->kernels));
    }
  }
}

Parameter::Values values_of(const Parameter& parameter, const ParameterValues& given,
                            std::size_t order) {
  const auto own = given.find(std::string(parameter.name));
  if (own == given.end() || own->second.empty()) return {""};
  Parameter::Values values;
  for (const std::string& value : own->second) values.push_back(parameter.normalize(value));
  const bool resolves = parameter.resolve != nullptr && order > 0;
  return axis(resolves ? parameter.resolve(values, order) : values);
}

}  // namespace

const std::vector<const Primitive*>& all_primitives() {
  static const std::vector primitives{&spmv_primitive(),    &spmm_primitive(),   &mul_primitive(),
                                      &sddmm_primitive(),   &mttkrp_primitive(), &ttmc_primitive(),
                                      &poisson_primitive(), &spgemm_primitive()};
  return primitives;
}

const std::vector<Format>& all_formats() {
  static const std::vector<Format> all = [] {
    std::vector<Format> formats = own_formats();
    add_to(formats, library_variants());
    add_to(formats, package_variants());
    add_to(formats, cuda::variants());
    for (const Primitive* primitive : all_primitives()) add_to(formats, primitive->kernels());
    return formats;
  }();
  return all;
}

const Backend& backend_for(Device device) {
  return device == Device::cuda ? cuda_backend() : cpu_backend();
}

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (const Format& format : all_formats()) names.push_back(format.name);
  return axis(names);
}

const Format& find_format(std::string_view name, SparseKind kind) {
  const Format* found = nullptr;
  for (const Format& format : all_formats()) {
    if (format.name == name && (found == nullptr || format.kind == kind)) found = &format;
  }
  if (found != nullptr) return *found;
  throw InputError(fmt::format("there is no format {}; the formats are {}{}", excerpt(name),
                               fmt::join(format_names(), ", "),
                               did_you_mean(name, format_names())));
}

std::vector<const Format*> formats_with_parameter(std::string_view name) {
  std::vector<const Format*> formats;
  for (const Format& format : all_formats()) {
    if (std::ranges::count(format.parameters, name, &Parameter::name) > 0)
      formats.push_back(&format);
  }
  if (!formats.empty()) return formats;
  throw InputError(fmt::format("no format has the parameter {}", excerpt(name)));
}

std::vector<Problem> with_parameters(const Problem& problem, const Format& format,
                                     const ParameterValues& given, std::size_t order) {
  std::vector<Problem> problems{problem};
  for (const Parameter& parameter : format.parameters) {
    for (const Problem& base : std::exchange(problems, {})) {
      for (const std::string& value : values_of(parameter, given, order)) {
        problems.push_back(base);
        if (!value.empty()) problems.back().parameters.emplace(parameter.name, value);
      }
    }
  }
  return problems;
}

const std::vector<KernelChoice>& registered_kernels() {
  static const std::vector<KernelChoice> all = [] {
    std::vector<KernelChoice> kernels;
    for (const Format& format : all_formats()) {
      for (const Variant& variant : format.variants)
        kernels.push_back({&format, &variant, variant.device});
    }
    std::ranges::stable_sort(kernels, {}, [](const KernelChoice& kernel) {
      return std::pair(kernel.format->kind, kernel.device);
    });
    return kernels;
  }();
  return all;
}

std::vector<KernelChoice> cpu_kernels(SparseKind kind) {
  std::vector<KernelChoice> kernels = registered_kernels();
  std::erase_if(kernels, [&](const KernelChoice& kernel) {
    return kernel.format->kind != kind || kernel.device != Device::cpu;
  });
  return kernels;
}

bool is_usual(const KernelChoice& kernel) {
  return kernel == *std::ranges::find_if(registered_kernels(), [&](const KernelChoice& other) {
           return other.format == kernel.format && other.device == kernel.device;
         });
}

std::optional<std::string> obstacle_to(const KernelChoice& kernel, const Compiler& compiler) {
  const Variant& variant = *kernel.variant;
  if (kernel.device != variant.device)
    return fmt::format("it runs with --device {} only", name_of(variant.device));
  return backend_for(kernel.device).obstacle_to(variant, compiler);
}

std::vector<std::string_view> variant_names(const std::vector<KernelChoice>& kernels) {
  std::vector<std::string_view> names;
  for (const KernelChoice& kernel : kernels) names.push_back(kernel.variant->name);
  return axis(names);
}

KernelChoice find_variant(std::string_view name, const std::vector<KernelChoice>& kernels) {
  for (const KernelChoice& kernel : kernels) {
    if (kernel.variant->name == name) return kernel;
  }
  const std::vector<std::string_view> names = variant_names(kernels);
  throw InputError(fmt::format("there is no variant {}; the variants are {}{}", excerpt(name),
                               fmt::join(names, ", "), did_you_mean(name, names)));
}

}  // namespace spbench
