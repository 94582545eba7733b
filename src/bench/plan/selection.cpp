#include "bench/plan/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

#include "base/lists.hpp"
#include "bench/plan/sweep.hpp"
#include "kernels/backends/cuda/variants.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/backends/plugin/user_plugin.hpp"

namespace spbench {
namespace {

bool has_parameter_set(const Format& format, const RunOptions& options) {
  return std::ranges::any_of(format.parameters, [&](const Parameter& parameter) {
    return options.format_parameters.contains(std::string(parameter.name));
  });
}

bool is_kind_in_use(SparseKind kind, const RunOptions& options) {
  return std::ranges::count(operations(options), kind, &Operation::kind) > 0;
}

/// True for a word of `--format` that is really a variant, such as mkl.
bool is_variant_only(std::string_view name, std::span<const Registration> plugins) {
  const auto has_name = [&](const Registration& plugin) { return plugin.variant.name == name; };
  return !contains(format_names(), name) && (contains(variant_names(registered_kernels()), name) ||
                                             std::ranges::any_of(plugins, has_name));
}

/// A named format that suits no operation stays, so that its cases are reported as skipped.
std::vector<const Format*> select_formats(const RunOptions& options,
                                          std::span<const Registration> plugins) {
  std::vector<const Format*> formats;
  for (const std::string& name : options.formats) {
    for (const SparseKind kind : {SparseKind::matrix, SparseKind::tensor}) {
      if (name != "all" && !is_variant_only(name, plugins) && is_kind_in_use(kind, options))
        formats.push_back(&find_format(name, kind));
    }
  }
  const bool takes_all =
      contains(options.formats, "all") || (options.formats.empty() && !options.variants.empty());
  for (const Format& format : all_formats()) {
    if (!is_kind_in_use(format.kind, options)) continue;
    const bool is_implied = format.in_default_sweep || has_parameter_set(format, options);
    if (takes_all || (options.formats.empty() && is_implied)) formats.push_back(&format);
  }
  return axis(formats);
}

/// A plugin takes the place of a built-in variant that has its name.
bool is_displaced(const KernelChoice& kernel, std::span<const Registration> plugins) {
  return kernel.device == Device::cpu && !is_users(*kernel.variant) &&
         std::ranges::any_of(plugins, [&](const Registration& plugin) {
           return plugin.variant.name == kernel.variant->name;
         });
}

bool is_on_chosen_device(const KernelChoice& kernel, const RunOptions& options) {
  return contains(axis(options.devices, {Device::cpu}), kernel.device);
}

/// The variant on each chosen device that has it. If none has, it runs on its own device, unless
/// that was ruled out: then it stays in the sweep to be skipped.
std::vector<KernelChoice> kernels_named(std::string_view name, const RunOptions& options,
                                        std::span<const Registration> plugins) {
  std::vector<KernelChoice> known;
  for (const auto& [format, plugin] : plugins)
    known.push_back({&find_format(format, plugin.kind()), &plugin});
  std::ranges::copy(registered_kernels(), std::back_inserter(known));
  if (std::ranges::count(shipped_scripts("programs"), name, &Script::name) > 0 &&
      !contains(variant_names(known), name))
    throw InputError(fmt::format("{0} is another program, so it needs --rival {0}=PATH", name));
  const auto is_in_use = [&](const KernelChoice& kernel) {
    return is_kind_in_use(kernel.format->kind, options);
  };
  // A format's name, such as csr, stands for its default variant if no variant has that name.
  const bool names_variant = std::ranges::any_of(known, [&](const KernelChoice& kernel) {
    return kernel.variant->name == name && is_in_use(kernel);
  });
  const auto usual = std::ranges::find_if(registered_kernels(), [&](const KernelChoice& kernel) {
    return kernel.format->name == name &&
           (is_in_use(kernel) || !contains(variant_names(known), name));
  });
  if (!names_variant && usual != registered_kernels().end()) name = usual->variant->name;
  KernelChoice first = find_variant(name, known);
  std::erase_if(known, [&](const KernelChoice& kernel) {
    return kernel.variant->name != name || is_displaced(kernel, plugins) || !is_in_use(kernel);
  });
  if (!known.empty()) first = known.front();
  std::erase_if(known,
                [&](const KernelChoice& kernel) { return !is_on_chosen_device(kernel, options); });
  if (!known.empty()) return known;
  if (!options.devices.empty()) first.device = options.devices.front();
  return {first};
}

bool runs_by_default(const KernelChoice& kernel, const RunOptions& options, bool has_compiler) {
  const Variant& variant = *kernel.variant;
  if (cuda::is_cusparse(variant)) return options.formats.empty();
  if (variant.script) return false;
  if (is_library(variant)) return options.formats.empty() && !variant.plugin->absence();
  return is_usual(kernel) || (variant.is_prebuilt && !has_compiler);
}

void add_kernels_of(const Format& format, const RunOptions& options, bool has_compiler,
                    std::vector<KernelChoice>& kernels, Observer& observer) {
  for (const KernelChoice& kernel : registered_kernels()) {
    if (kernel.format != &format || !is_on_chosen_device(kernel, options)) continue;
    if (contains(options.variants, "all") ||
        (options.variants.empty() && runs_by_default(kernel, options, has_compiler)))
      kernels.push_back(kernel);
  }
  // No format for tensors has a GPU kernel, and a sweep without any case would hide that.
  const bool must_appear = contains(options.formats, format.name) ||
                           (format.kind == SparseKind::tensor && options.variants.empty());
  if (!must_appear || std::ranges::count(kernels, &format, &KernelChoice::format) > 0) return;
  const std::string_view usual = format.variants.front().name;
  if (options.variants.empty() || contains(options.variants, "all")) {
    const Device device = axis(options.devices, {Device::cpu}).front();
    return kernels.push_back({&format, &format.variants.front(), device});
  }
  observer.on_warning(fmt::format(
      "the format {} does not run, since --variant names none of its kernels, such as {}",
      format.name, usual));
}

void refuse_unused_parameters(const RunOptions& options, const std::vector<KernelChoice>& kernels) {
  for (const auto& [name, values] : options.format_parameters) {
    const std::vector<const Format*> formats = formats_with_parameter(name);
    if (std::ranges::find_first_of(kernels, formats, {}, &KernelChoice::format) == kernels.end()) {
      throw InputError(
          fmt::format("--{} is for the format {}, which --format or --variant leaves out", name,
                      formats.front()->name));
    }
  }
  const auto takes_macros = [](const KernelChoice& kernel) {
    return takes_plugin_parameters(*kernel.variant);
  };
  if (!options.plugin_parameters.empty() && std::ranges::none_of(kernels, takes_macros)) {
    throw InputError(
        "--plugin-param is for a plugin that is given as source, and no such plugin runs; give one "
        "with --plugin FILE.cpp or FILE.py, and name it in --variant if you use that");
  }
}

/// The baseline joins the sweep by itself, unless `--variant` lists the kernels.
void add_baseline(const RunOptions& options, std::span<const Registration> plugins,
                  std::vector<KernelChoice>& kernels, Observer& observer) {
  const std::vector<KernelChoice> baselines = kernels_named(options.baseline, options, plugins);
  if (options.variants.empty()) {
    std::ranges::copy(baselines, std::back_inserter(kernels));
  } else if (std::ranges::find_first_of(kernels, baselines) == kernels.end()) {
    const std::string_view format = baselines.front().format->name;
    const bool lacks_format = !options.formats.empty() && !contains(options.formats, "all") &&
                              !contains(options.formats, format);
    observer.on_warning(fmt::format(
        "the baseline {0} does not run, so there are no speed-ups; to add it, use --variant "
        "{1},{0}{2}",
        options.baseline, fmt::join(options.variants, ","),
        lacks_format ? fmt::format(" --format {},{}", fmt::join(options.formats, ","), format)
                     : ""));
  }
}

}  // namespace

std::vector<KernelChoice> select_kernels(const RunOptions& options, bool has_compiler,
                                         Observer& observer,
                                         std::span<const Registration> plugins) {
  const std::vector<const Format*> formats = select_formats(options, plugins);
  std::vector<KernelChoice> kernels;
  const auto add = [&](std::string_view name) {
    std::ranges::copy(kernels_named(name, options, plugins), std::back_inserter(kernels));
  };
  for (const std::string& name : options.variants) {
    if (name == "all") continue;
    std::vector<KernelChoice> named = kernels_named(name, options, plugins);
    const KernelChoice meant = named.back();
    if (!options.formats.empty() && !contains(options.formats, "all") &&
        !contains(options.formats, name))
      std::erase_if(named,
                    [&](const KernelChoice& kernel) { return !contains(formats, kernel.format); });
    if (named.empty()) {
      throw InputError(fmt::format("the variant {} belongs to {}, which --format leaves out",
                                   meant.variant->name, meant.format->name));
    }
    std::ranges::copy(named, std::back_inserter(kernels));
  }
  for (const std::string& name : options.formats) {
    if (is_variant_only(name, plugins)) add(name);
  }
  for (const Format* format : formats)
    add_kernels_of(*format, options, has_compiler, kernels, observer);
  std::erase_if(kernels, [&](const KernelChoice& kernel) {
    if (!is_displaced(kernel, plugins)) return false;
    observer.on_warning(
        fmt::format("the plugin {} runs in place of the built-in variant; --plugin NAME=FILE gives "
                    "it another name",
                    kernel.variant->name));
    return true;
  });
  for (const PluginOptions& plugin : options.plugins) {
    const std::string name = plugin_name(plugin);
    if (options.variants.empty() || contains(options.variants, "all")) {
      add(name);
    } else if (!contains(options.variants, name)) {
      observer.on_warning(
          fmt::format("the plugin {} does not run, since --variant leaves it out", name));
    }
  }
  for (const RivalOptions& rival : options.rivals) add(rival_name(rival));
  if (!options.baseline.empty()) add_baseline(options, plugins, kernels, observer);
  refuse_unused_parameters(options, kernels);
  return axis(kernels);
}

}  // namespace spbench
