#include "bench/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace spbench {
namespace {

template <class T, class U>
bool contains(const std::vector<T>& items, const U& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// A case's name must be unique, so a repeated value counts once.
template <class T>
std::vector<T> axis(const std::vector<T>& given, const std::vector<T>& otherwise = {}) {
  std::vector<T> values;
  for (const T& value : given.empty() ? otherwise : given) {
    if (!contains(values, value)) values.push_back(value);
  }
  return values;
}

bool has_parameter_set(const Format& format, const RunOptions& options) {
  return std::ranges::any_of(format.parameters, [&](const Parameter& parameter) {
    return options.format_parameters.contains(std::string(parameter.name));
  });
}

std::vector<const Format*> select_formats(const RunOptions& options) {
  std::vector<const Format*> formats;
  for (const std::string& name : options.formats) {
    if (name != "all") formats.push_back(&find_format(name));
  }
  const bool takes_all =
      contains(options.formats, "all") || (options.formats.empty() && !options.variants.empty());
  for (const Format& format : all_formats()) {
    const bool is_implied = format.in_default_sweep || has_parameter_set(format, options);
    if (takes_all || (options.formats.empty() && is_implied)) formats.push_back(&format);
  }
  return axis(formats);
}

Kernel find_kernel(std::string_view name, std::span<const Variant> plugins) {
  const auto plugin = std::ranges::find(plugins, name, &Variant::name);
  return plugin != plugins.end() ? Kernel{&find_format("csr"), &*plugin} : find_variant(name);
}

bool runs_by_default(const Kernel& kernel, const RunOptions& options, bool has_compiler) {
  const Variant& variant = *kernel.variant;
  if (is_library(variant)) return options.formats.empty() && !variant.plugin->absence();
  return &variant == &kernel.format->variants.front() || (variant.built_in && !has_compiler);
}

std::vector<Kernel> named_kernels(const RunOptions& options,
                                  const std::vector<const Format*>& formats,
                                  std::span<const Variant> plugins) {
  std::vector<Kernel> kernels;
  for (const std::string& name : options.variants) {
    if (name == "all") continue;
    kernels.push_back(find_kernel(name, plugins));
    if (!contains(formats, kernels.back().format)) {
      throw InputError(fmt::format("the variant {} belongs to {}, which --format leaves out", name,
                                   kernels.back().format->name));
    }
  }
  return kernels;
}

struct Workload {
  Op op;
  Index k;
  Dtype dtype;
  Reorder reorder;
};

std::vector<Workload> workloads(const RunOptions& options, InputTraits input) {
  std::vector<Workload> result;
  for (const Op op : operations(options)) {
    for (const Index k : has_width(op) ? axis(options.ks, {default_k}) : std::vector<Index>{1}) {
      for (const Dtype dtype : axis(options.dtypes, {usual_dtype(input.is_complex)})) {
        for (const Reorder reorder : axis(options.reorderings, {Reorder::none}))
          result.push_back({op, k, dtype, reorder});
      }
    }
  }
  return result;
}

Case with_workload(Case which, const Workload& workload, const RunOptions& options) {
  Problem& problem = which.problem;
  problem.op = workload.op;
  problem.k = workload.k;
  problem.dtype = workload.dtype;
  which.reorder = workload.reorder;
  if (problem.op == Op::mul) problem.broadcast = options.broadcast;
  // A layer makes its sparse products' operands itself.
  if (problem.op == Op::gcn) problem.transposes_operand = false;
  return which;
}

void refuse_unused_parameters(const RunOptions& options, const std::vector<Kernel>& kernels) {
  for (const auto& [name, values] : options.format_parameters) {
    const Format& format = find_format_with_parameter(name);
    if (std::ranges::count(kernels, &format, &Kernel::format) == 0) {
      throw InputError(fmt::format(
          "--{} is for the format {}, which --format or --variant leaves out", name, format.name));
    }
  }
}

Parameter::Values values_of(const Parameter& parameter, const RunOptions& options,
                            InputTraits input) {
  const auto given = options.format_parameters.find(std::string(parameter.name));
  if (given == options.format_parameters.end() || given->second.empty()) return {""};
  Parameter::Values values;
  for (const std::string& value : given->second) values.push_back(parameter.normalize(value));
  try {
    if (parameter.resolve != nullptr && input.order > 0)
      values = parameter.resolve(values, input.order);
  } catch (const InputError&) {
    // The values may be meant for another input. The format will skip them on this one.
    if (options.inputs.size() <= 1) throw;
  }
  return axis(values);
}

/// A case for each kernel and each combination of its format's parameters.
std::vector<Case> parameterized(const RunOptions& options, const std::vector<Kernel>& kernels,
                                InputTraits input) {
  std::vector<Case> all;
  for (const Kernel& kernel : kernels) {
    std::vector<Case> cases{{.kernel = kernel,
                             .problem = {.index_width = options.index_width,
                                         .layout = options.layout,
                                         .transposes_operand = options.transpose_operand,
                                         .padding_limit = options.padding_limit}}};
    for (const Parameter& parameter : kernel.format->parameters) {
      for (const Case& base : std::exchange(cases, {})) {
        for (const std::string& value : values_of(parameter, options, input)) {
          cases.push_back(base);
          if (!value.empty()) cases.back().problem.parameters.emplace(parameter.name, value);
        }
      }
    }
    all.insert(all.end(), cases.begin(), cases.end());
  }
  return all;
}

}  // namespace

std::vector<Op> operations(const RunOptions& options) {
  if (options.broadcast != Broadcast::none) return axis(options.ops, {Op::mul});
  if (options.vertices) return axis(options.ops, {Op::gcn});
  return axis(options.ops, {options.ks.empty() ? Op::spmv : Op::spmm});
}

std::vector<Kernel> select_kernels(const RunOptions& options, bool has_compiler, Observer& observer,
                                   std::span<const Variant> plugins) {
  const std::vector<const Format*> formats = select_formats(options);
  std::vector<Kernel> kernels = named_kernels(options, formats, plugins);
  const bool takes_all = contains(options.variants, "all");
  for (const Format* format : formats) {
    for (const Variant& variant : format->variants) {
      if (takes_all || (options.variants.empty() &&
                        runs_by_default({format, &variant}, options, has_compiler))) {
        kernels.push_back({format, &variant});
      }
    }
    if (contains(options.formats, format->name) &&
        std::ranges::count(kernels, format, &Kernel::format) == 0) {
      observer.on_warning(fmt::format(
          "the format {} does not run, since --variant names none of its kernels, such as {}",
          format->name, format->variants.front().name));
    }
  }
  for (const Variant& plugin : plugins) {
    if (takes_all || options.variants.empty()) {
      kernels.push_back(find_kernel(plugin.name, plugins));
    } else if (!contains(options.variants, plugin.name)) {
      observer.on_warning(
          fmt::format("the plugin {} does not run, since --variant leaves it out", plugin.name));
    }
  }
  if (!options.baseline.empty()) {
    const Kernel baseline = find_kernel(options.baseline, plugins);
    if (options.variants.empty()) kernels.push_back(baseline);
  }
  refuse_unused_parameters(options, kernels);
  return axis(kernels);
}

std::vector<Case> expand_sweep(const RunOptions& options, const std::vector<Kernel>& kernels,
                               InputTraits input) {
  const std::vector<int> asked = axis(options.threads, Topology::current().default_thread_counts());
  std::vector<int> thread_counts = asked;
  if (!contains(asked, 1)) thread_counts.insert(thread_counts.begin(), 1);
  const bool names_kernels = !options.formats.empty() || !options.variants.empty();
  const auto has_case = [&](const Variant& variant, Op op, int threads) {
    if (!variant.can_do(op) && !names_kernels && !is_users(variant) &&
        variant.name != options.baseline)
      return false;
    return variant.serial ? threads == 1 || !options.threads.empty() : contains(asked, threads);
  };

  const std::vector<Case> contenders = parameterized(options, kernels, input);
  std::vector<Case> cases;
  for (const Workload& workload : workloads(options, input)) {
    for (const int threads : thread_counts) {
      for (Case which : contenders) {
        which.problem.threads = threads;
        if (has_case(*which.kernel.variant, workload.op, threads))
          cases.push_back(with_workload(which, workload, options));
      }
    }
  }
  return cases;
}

}  // namespace spbench
