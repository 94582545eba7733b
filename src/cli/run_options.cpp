#include "cli/run_options.hpp"

#include <filesystem>

#include "cli/arguments.hpp"
#include "cli/run_config.hpp"
#include "cli/shared_options.hpp"

namespace spbench::cli {
namespace {

using Text = const std::string&;

constexpr const char* batch_group = "Batch";
constexpr const char* output_group = "Output";

std::string emit_names(std::string_view separator) {
  std::vector<std::string_view> names;
  for (const EmitForm& form : emit_forms()) names.push_back(form.name);
  return fmt::format("{}", fmt::join(names, separator));
}

void add_measuring_options(CLI::App& command, RunOptions& options) {
  command.option_defaults()->group("Measuring");
  SamplingOptions& sampling = options.sampling;
  CLI::Option* fill = add_choice(command, "--fill",
                                 "The dense operand: random, all ones, index plus column, or "
                                 "random at 7% or 0.5% of positions",
                                 options.fill);
  add_text(command, "--x", "FILE", "Read the dense operand from a file", options.operand_file)
      ->excludes(fill);
  add_choice(command, "--bind", "Where threads are pinned", options.binding);
  add_value(command, "--min-time", "S",
            fmt::format("Sample each case for this many seconds [{}]", sampling.min_seconds),
            [&](Text seconds) { sampling.min_seconds = parse_number<double>(seconds); });
  add_value(command, "--samples", "N", "Take exactly this many samples instead",
            [&](Text count) { sampling.samples = parse_number<int>(count); });
  add_value(command, "--warmup", "N",
            fmt::format("Untimed calls first [{}]", sampling.warmup_calls),
            [&](Text count) { sampling.warmup_calls = parse_number<int>(count); });
  add_value(command, "--rounds", "N",
            "Repeat the sweep in shuffled order, and pool each case's samples [1]",
            [&](Text count) { options.rounds = parse_number<int>(count); });
  command.add_flag("--cold", sampling.cold, "Evict the caches before each sample");
}

PluginOptions parse_plugin(Text argument) {
  const std::size_t equals = argument.find('=');
  std::error_code ignored;
  if (equals == std::string::npos || std::filesystem::exists(argument, ignored))
    return {"", argument};
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

void add_plugin_options(CLI::App& command, RunOptions& options) {
  command.option_defaults()->group("Plugins");
  const auto add = [&](const std::vector<std::string>& arguments) {
    std::ranges::transform(arguments, std::back_inserter(options.plugins), parse_plugin);
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--plugin", add, "Your kernel, as source or a shared library; see source --starter")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  add_text(command, "--plugin-flags", "TEXT", "More flags for compiling it, such as -I, -L and -l",
           options.plugin_flags);
}

void add_output_options(CLI::App& command, RunCommand& run) {
  command.option_defaults()->group(output_group);
  add_value(
      command, "--emit", emit_names("|"),
      "The form [by -o's extension; else table on a terminal, csv in a pipe]", [&](Text name) {
        run.form = find_emit_form(name);
        if (run.form == nullptr) {
          throw InputError(fmt::format("{} is not one of {}", excerpt(name), emit_names(", ")));
        }
      });
  add_text(command, "-o,--output", "FILE", "Save each case here as it finishes", run.output);
  add_value(command, "--baseline", "VARIANT",
            fmt::format("What the table's speed-ups are over [{}]", run.emit.baseline),
            [&](Text name) { run.emit.baseline = run.options.baseline = name; });
  add_text(command, "--write-result", "FILE", "Write the first case's result as .tns",
           run.options.result_file);
  add_quiet(command, run.quiet);
}

Shard parse_shard(Text text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw InputError(excerpt(text) + " is not of the form 2/8");
  return {parse_number<std::size_t>(text.substr(0, slash)),
          parse_number<std::size_t>(text.substr(slash + 1))};
}

void add_batch_options(CLI::App& command, RunCommand& run) {
  command.option_defaults()->group(batch_group);
  suggest(add_text(command, "--config", "FILE",
                   fmt::format("Options and tensors from TOML, or a suite: {}",
                               fmt::join(suite_names(), ", ")),
                   run.config),
          suite_names());
  command.add_flag("--resume", run.resumes, "Keep the ok cases that -o has, and run the rest");
  add_value(command, "--shard", "I/N", "Run the I-th of N shares, from 1, into an -o of its own",
            [&](Text text) { run.shard = parse_shard(text); });
  command.add_flag(mpi_flag, run.options.mpi, "Spread each tensor over the ranks of mpirun")
      ->disable_flag_override();
  command.add_flag("--dry-run", run.is_dry, "Only list the cases that would run");
}

}  // namespace

void add_run_options(CLI::App& command, RunCommand& run) {
  add_tensor_files(command, run.options);
  add_input_options(command, run.options);
  add_case_options(command, run.options);
  add_measuring_options(command, run.options);
  add_compiler_options(command, run.options.compiler);
  command.add_flag_callback(
      "--no-cache", [&run] { run.options.compiler.use_cache = false; },
      "Compile every kernel afresh");
  add_plugin_options(command, run.options);
  add_batch_options(command, run);
  add_output_options(command, run);
}

bool is_for_whole_run(const CLI::Option& option) {
  return option.get_group() == batch_group || option.get_group() == output_group;
}

}  // namespace spbench::cli
