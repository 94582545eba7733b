#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/embedded.hpp"
#include "base/unsupported.hpp"
#include "bench/operations/registry.hpp"
#include "bench/plan/operation_options.hpp"
#include "bench/plan/run_options.hpp"
#include "bench/plan/second_tensor.hpp"
#include "bench/plan/selection.hpp"
#include "bench/plan/sweep.hpp"
#include "bench/plan/validate.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "data/input/load.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/flatten.hpp"
#include "kernels/backends/backend.hpp"
#include "kernels/backends/python/script.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "spbench/plugin.h"

namespace spbench::cli {
namespace {

struct SourceCommand {
  RunOptions options;

  std::string starter_language;
  bool prints_header = false;
  bool quiet = false;
};

constexpr const char* one_case_only = "source prints one case, so give each option one value";

bool takes_tensor(const RunOptions& options) { return operations(options).front()->takes_tensor(); }

KernelChoice choose_kernel(RunOptions options, Console& console) {
  if (options.formats.empty() && options.variants.empty()) {
    const auto& parameters = options.format_parameters;
    const char* plain = takes_tensor(options) ? "csf" : "csr";
    options.formats.emplace_back(
        parameters.empty() ? plain
                           : formats_with_parameter(parameters.begin()->first).front()->name);
  }
  const std::vector<KernelChoice> kernels = select_kernels(options, true, console);
  if (kernels.size() > 1 || options.inputs.size() > 1 || options.each_column_mode) {
    throw InputError(one_case_only);
  }
  if (kernels.front().device != kernels.front().variant->device) {
    throw InputError(fmt::format("{} has no kernel for {}", kernels.front().variant->name,
                                 name_of(kernels.front().device)));
  }
  if (kernels.front().variant->is_prebuilt && !kernels.front().variant->script) {
    throw InputError(fmt::format("{} is built beforehand, so it has no source to compile",
                                 kernels.front().variant->name));
  }
  return kernels.front();
}

/// Returns the case's detail.
std::string print_source(const Matrix& matrix, const KernelChoice& kernel, RunOptions options,
                         Observer& observer) {
  if (options.threads.empty()) options.threads = {1};
  // If nothing implies an operation, it is the first that the kernel does.
  if (options.ops.empty() && operations(options) == operations({})) {
    options.ops = {(*std::ranges::find_if(all_operations(), [&](const Operation* op) {
                     return op->is_done_by(*kernel.variant);
                   }))->id};
  }
  const auto cases = expand_sweep(options, {kernel}, {matrix.order(), matrix.is_complex});
  if (cases.size() > 1) throw InputError(one_case_only);
  const Operation* op = cases.front().op;
  Problem problem = cases.front().problem;
  op->primitive->fit_to(problem, matrix.sizes);
  if (op->has_step_records || cases.front().reorder != Reorder::none) {
    throw InputError(
        fmt::format("{} and --reorder have no source of their own, since they use the other "
                    "operations' kernels; leave them out",
                    list_operations(&Operation::has_step_records)));
  }
  try {
    if (!op->is_done_by(*kernel.variant))
      throw Unsupported(fmt::format("it does not do {}", op->name));
    require_values_to_fit(problem.dtype, matrix);
    op->primitive->refuse_unfit(op->name, matrix, problem);
    const std::optional<Matrix> second = load_second_tensor(options, observer);
    const Team team(problem.threads, Binding::none);
    const SparseInput input =
        op->primitive->contracts
            ? input_for(std::make_shared<Contraction>(matrix, partner_of(matrix, second, options)),
                        problem)
            : op->primitive->input_from(matrix, problem, team);
    const KernelParts parts = plan_kernel(*kernel.variant, *op->primitive, input, problem, team);
    parts.packed->pack(team);
    print(backend_for(kernel.device).source(parts));
    return parts.packed->detail();
  } catch (const Unsupported& reason) {
    throw ResourceError(fmt::format("the case would be skipped: {}", reason.what()));
  }
}

/// Stands in for a tensor, with the lowest order that the options suit.
Matrix example_matrix(const KernelChoice& kernel, const RunOptions& options) {
  const auto suits = [&](std::size_t order) {
    try {
      return !expand_sweep(options, {kernel}, {order}).empty();
    } catch (const InputError&) {
      return false;
    }
  };
  std::size_t order = kernel.format->kind == SparseKind::tensor ? 3 : 2;
  while (order < max_order && !suits(order)) ++order;
  if (!suits(order)) order = 1;
  const bool takes_fractions = std::ranges::none_of(options.dtypes, is_integer);
  // The last mode is long enough for any block, and full, so that it is not compacted.
  constexpr Index count = 32;
  Entries entries(order);
  entries.resize(count);
  for (Index i = 0; i < count; ++i) {
    for (auto& mode : entries.coordinates) mode[i] = 0;
    entries.coordinates.back()[i] = i;
    entries.values[i] = static_cast<double>(i + 1) * (takes_fractions ? 0.1 : 1);
  }
  RawTensor tensor{std::vector<Index>(order, 1), {tensor_block(entries)}};
  tensor.sizes.back() = count;
  // A mode's rank is at most its size.
  if (takes_core(*operations(options).front())) std::ranges::fill(tensor.sizes, 1 << 10);
  return flatten(std::move(tensor), {});
}

/// Empty if no starter serves the operation.
std::string starter_for(const Operation& op, bool in_python) {
  const std::optional<PluginForm>& form = op.primitive->plugin_form;
  if (!form) return "";
  if (!in_python) {
    if (form->code == 0) return "";
    const std::string name =
        op.primitive->is_matrix_product ? "" : fmt::format("{}_", op.primitive->name);
    return std::string(embedded_file(fmt::format("src/kernels/plugins/{}starter.cpp", name)));
  }
  for (const Script& starter : shipped_scripts("starters")) {
    if (defines(starter.source(), op.primitive->name)) return starter.source();
  }
  return "";
}

std::string choose_starter(const RunOptions& options, bool in_python) {
  if (std::ranges::count(options.devices, Device::cuda) > 0)
    throw InputError("there is no starter for cuda, since a plugin runs on the CPU");
  const std::vector<const Operation*> ops = operations(options);
  for (const Operation* op : ops) {
    if (starter_for(*op, in_python).empty()) {
      throw InputError(fmt::format("there is no starter for {} in {}, only for {}", op->name,
                                   in_python ? "Python" : "C++",
                                   list_operations([&](const Operation& any) {
                                     return !starter_for(any, in_python).empty();
                                   })));
    }
    if (starter_for(*op, in_python) != starter_for(*ops.front(), in_python)) {
      throw InputError(fmt::format("{} and {} have different starters, so name only one of them",
                                   ops.front()->name, op->name));
    }
  }
  return starter_for(*ops.front(), in_python);
}

ExitCode execute(const SourceCommand& source) {
  const RunOptions& options = source.options;
  Console console(source.quiet);
  if (!source.starter_language.empty() || source.prints_header) {
    print(!source.starter_language.empty()
              ? choose_starter(options, source.starter_language == "python")
              : std::string(embedded_file("include/spbench/plugin.h")));
    return ExitCode::done;
  }
  validate_cases(options);
  memory::set_limit(options.memory_limit);
  const KernelChoice kernel = choose_kernel(options, console);
  if (kernel.variant->script) {
    print(kernel.variant->script->source());
    return ExitCode::done;
  }
  if (kernel.variant->plugin) {
    print(embedded_file(fmt::format("src/kernels/plugins/{}.cpp", kernel.variant->name)));
    return ExitCode::done;
  }
  if (!options.inputs.empty()) {
    for_each_flattening(options.inputs.front(), load_settings(options), console,
                        [&](const LoadedMatrix& loaded) {
                          console.clear_progress();
                          print_source(loaded.matrix, kernel, options, console);
                        });
    return ExitCode::done;
  }
  const std::string detail =
      print_source(example_matrix(kernel, options), kernel, options, console);
  if (!detail.empty()) {
    console.on_note(
        fmt::format("this source was generated for a small example tensor ({}); pass --tns FILE to "
                    "get the source for your own tensor",
                    detail));
  }
  return ExitCode::done;
}

}  // namespace

Action define_source(CLI::App& command) {
  const auto source = std::make_shared<SourceCommand>();
  CLI::Option* starter =
      command
          .add_option(
              "--starter", source->starter_language,
              "Print an example plugin that you can edit and then time with 'run --plugin' [c++]")
          ->expected(0, 1)
          ->default_str("c++")
          ->type_name("LANGUAGE")
          ->transform(CLI::IsMember({"c++", "python"}, CLI::ignore_case));
  command
      .add_flag("--plugin-header", source->prints_header,
                "Print spbench/plugin.h, to build a plugin yourself")
      ->excludes(starter);
  add_quiet(command, source->quiet);
  add_options(command, OptionGroup::cases, source->options);
  add_options(command, OptionGroup::formats, source->options);
  add_options(command, OptionGroup::files, source->options);
  add_options(command, OptionGroup::input, source->options);
  command.footer(R"(  spbench source --variant merge --k 8
  spbench source --tns nips.tns --format slim > slim.cpp
  spbench source --device cuda --variant merge > merge.cu
  spbench source --starter > mine.cpp
  spbench source --starter python --op mttkrp > mine.py)");
  return [source](const std::string& /*command_line*/) { return execute(*source); };
}

}  // namespace spbench::cli
