#include "bench/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::vector<const Format*> select_formats(const RunOptions& options) {
  std::vector<const Format*> formats;
  for (const std::string& name : options.formats) {
    if (name != "all") formats.push_back(&find_format(name));
  }
  const bool takes_all =
      contains(options.formats, "all") || (options.formats.empty() && !options.variants.empty());
  for (const Format& format : all_formats()) {
    if (takes_all || (options.formats.empty() && format.in_default_sweep))
      formats.push_back(&format);
  }
  return axis(formats);
}

std::vector<Kernel> named_kernels(const RunOptions& options,
                                  const std::vector<const Format*>& formats) {
  std::vector<Kernel> kernels;
  for (const std::string& name : options.variants) {
    if (name == "all") continue;
    kernels.push_back(find_variant(name));
    if (!contains(formats, kernels.back().format)) {
      throw InputError(fmt::format("the variant {} belongs to {}, which --format leaves out", name,
                                   kernels.back().format->name));
    }
  }
  return kernels;
}

std::vector<std::pair<Op, Index>> workloads(const RunOptions& options) {
  std::vector<std::pair<Op, Index>> result;
  for (const Op op : axis(options.ops, {options.ks.empty() ? Op::spmv : Op::spmm})) {
    for (const Index k : op == Op::spmv ? std::vector<Index>{1} : axis(options.ks, {default_k})) {
      result.emplace_back(op, k);
    }
  }
  return result;
}

}  // namespace

std::vector<Kernel> select_kernels(const RunOptions& options, bool has_compiler,
                                   Observer& observer) {
  const std::vector<const Format*> formats = select_formats(options);
  std::vector<Kernel> kernels = named_kernels(options, formats);
  for (const Format* format : formats) {
    for (const Variant& variant : format->variants) {
      const bool is_default =
          &variant == &format->variants.front() || (variant.built_in && !has_compiler);
      if (options.variants.empty() ? is_default : contains(options.variants, "all")) {
        kernels.push_back({format, &variant});
      }
    }
    if (contains(options.formats, format->name) &&
        std::ranges::count(kernels, format, &Kernel::format) == 0) {
      observer.on_warning(
          fmt::format("the format {} does not run, since --variant names none of "
                      "its kernels, such as {}",
                      format->name, format->variants.front().name));
    }
  }
  return axis(kernels);
}

std::vector<Case> expand_sweep(const RunOptions& options, const std::vector<Kernel>& kernels) {
  const std::vector<int> asked = axis(options.threads, Topology::current().default_thread_counts());
  std::vector<int> thread_counts = asked;
  if (!contains(asked, 1)) thread_counts.insert(thread_counts.begin(), 1);
  const auto has_case = [&](const Kernel& kernel, int threads) {
    return kernel.variant->serial ? threads == 1 || !options.threads.empty()
                                  : contains(asked, threads);
  };

  std::vector<Case> cases;
  for (const auto& [op, k] : workloads(options)) {
    for (const Dtype dtype : axis(options.dtypes, {Dtype::f64})) {
      for (const int threads : thread_counts) {
        for (const Kernel& kernel : kernels) {
          if (has_case(kernel, threads)) {
            cases.push_back({op, kernel, {dtype, k, options.index_width, threads}});
          }
        }
      }
    }
  }
  return cases;
}

}  // namespace spbench
