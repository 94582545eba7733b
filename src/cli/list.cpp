#include <unistd.h>
#include <map>
#include <system_error>

#include "base/json_value.hpp"
#include "bench/operations/registry.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/run_config.hpp"
#include "data/collection/catalogue.hpp"
#include "data/collection/fetch.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/backends/cuda/variants.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/jit/compiler.hpp"
#include "kernels/registry.hpp"
#include "results/grid.hpp"

namespace spbench::cli {
namespace {

struct ListCommand {
  RunOptions options;
  bool as_json = false;
};

/// Empty if it has not been fetched.
std::optional<std::string> cached_file(const CatalogueEntry& tensor) {
  try {
    std::error_code ignored;
    const std::filesystem::path path = fetched_path(find_remote_tensor(tensor.name));
    if (std::filesystem::exists(path, ignored)) return path;
    return std::nullopt;
  } catch (const ResourceError&) {
    return std::nullopt;
  }
}

Json catalogue_as_json() {
  Json tensors = Json::array();
  for (const CatalogueEntry& tensor : catalogue()) {
    tensors.push_back({{"name", tensor.name},
                       {"dims", tensor.dims.empty() ? Json() : Json(shape_text(tensor.dims))},
                       {"nnz", tensor.nnz == 0 ? Json() : Json(tensor.nnz)},
                       {"url", tensor.url},
                       {"cached", or_null(cached_file(tensor))}});
  }
  return tensors;
}

Grid catalogue_grid() {
  constexpr auto left = Grid::Align::left;
  Grid grid{{{"FROSTT tensor", left}, {"shape", left}, {"entries"}, {"cached", left}}, {}};
  for (const CatalogueEntry& tensor : catalogue()) {
    grid.rows.push_back(
        {{tensor.name, shape_text(tensor.dims), tensor.nnz == 0 ? "" : with_commas(tensor.nnz),
          cached_file(tensor).value_or("")}});
  }
  return grid;
}

std::string as_json(const Compiler& compiler) {
  Json kernels = Json::array();
  for (const Operation* op : all_operations()) {
    for (const KernelChoice& kernel : registered_kernels()) {
      if (!op->is_done_by(*kernel.variant)) continue;
      auto reason = obstacle_to(kernel, compiler);
      for (const NeededLibrary& library : libraries_of(*op)) {
        if (!reason) reason = library.absence;
      }
      kernels.push_back({{"op", op->name},
                         {"format", kernel.format->name},
                         {"variant", kernel.variant->name},
                         {"device", name_of(kernel.device)},
                         {"available", !reason},
                         {"reason", or_null(reason)}});
    }
  }
  return json_text(
             {{"kernels", kernels}, {"tensors", catalogue_as_json()}, {"suites", suite_names()}},
             2) +
         '\n';
}

Grid library_grid() {
  Grid grid{{{"library", Grid::Align::left}, {"version", Grid::Align::left}}, {}};
  for (const KernelChoice& kernel : cpu_kernels()) {
    const Variant* variant = kernel.variant;
    if (!is_library(*variant)) continue;
    grid.rows.push_back({{std::string(variant->name),
                          variant->plugin->absence().value_or(variant->plugin->version())}});
  }
  std::map<std::string, std::string> needed;
  for (const Operation* op : all_operations()) {
    for (const NeededLibrary& library : libraries_of(*op))
      needed[library.name] = library.absence.value_or(library.version);
  }
  for (const auto& [name, version] : needed) grid.rows.push_back({{name, version}});
  return grid;
}

std::string describe_gpu() {
  if (const auto absence = cuda::absence(cuda::variants().front().variant)) return *absence;
  Environment environment;
  cuda::describe(environment);
  return fmt::format("{}; driver {}", environment.gpu.value_or(""),
                     environment.gpu_driver.value_or(""));
}

std::string operations_of(const Variant& variant) {
  std::vector<std::string_view> names;
  for (const Operation* op : all_operations()) {
    if (op->is_done_by(variant)) names.push_back(op->name);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

std::string as_table(const Compiler& compiler) {
  constexpr auto left = Grid::Align::left;
  Grid formats{{{"format", left}, {"for", left}, {"storage", left}, {"options", left}}, {}};
  for (const Format& format : all_formats()) {
    std::vector<std::string> flags;
    for (const Parameter& parameter : format.parameters)
      flags.push_back(fmt::format("--{}", parameter.name));
    formats.rows.push_back(
        {{std::string(format.name), format.kind == SparseKind::tensor ? "tensors" : "matrices",
          std::string(format.summary), fmt::format("{}", fmt::join(flags, ", "))}});
  }
  Grid variants{{{"variant", left},
                 {"format", left},
                 {"device", left},
                 {"operations", left},
                 {"method", left},
                 {"notes", left}},
                {}};
  for (const KernelChoice& kernel : registered_kernels()) {
    const Variant& variant = *kernel.variant;
    std::vector<std::string_view> traits;
    if (is_usual(kernel)) traits.emplace_back("default");
    if (variant.serial) traits.emplace_back("1 thread");
    if (kernel.device == Device::cpu && !variant.is_prebuilt && compiler.fault())
      traits.emplace_back("needs a compiler");
    if (is_library(variant) || cuda::is_cusparse(variant)) traits.emplace_back("library");
    if (variant.script) traits.emplace_back("Python package");
    variants.rows.push_back(
        {{std::string(variant.name), std::string(kernel.format->name),
          std::string(name_of(kernel.device)), operations_of(variant), std::string(variant.summary),
          fmt::format("{}", fmt::join(traits, ", "))}});
  }
  const TextStyle style = style_of(STDOUT_FILENO);
  const std::string facts = fmt::format(
      "Operations: {}\nTypes:      {}\nCompiler:   {}\nGPU:        {}\nSuites:     {}\n",
      fmt::join(find_run_option("op")->suggestions, ", "), choice_names<Dtype>(", "),
      printable(compiler.fault().value_or(compiler.description())), printable(describe_gpu()),
      fmt::join(suite_names(), ", "));
  return fmt::format("{}\n{}\n{}\n{}\n{}", fit_lines(facts, style.width), formats.as_text(style),
                     variants.as_text(style), library_grid().as_text(style),
                     catalogue_grid().as_text(style));
}

}  // namespace

Action define_list(CLI::App& command) {
  const auto list = std::make_shared<ListCommand>();
  add_emit_json(command, list->as_json);
  add_options(command, OptionGroup::compiler, list->options);
  list->options.compiler.use_cache = false;
  return [list](const std::string& /*command_line*/) {
    const Compiler compiler(list->options.compiler);
    print(list->as_json ? as_json(compiler) : as_table(compiler));
    return ExitCode::done;
  };
}

}  // namespace spbench::cli
