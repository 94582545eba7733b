#include "spbench/run.hpp"

#include <unistd.h>

#include "bench/validate.hpp"
#include "cli/arguments.hpp"
#include "cli/run_reporter.hpp"
#include "cli/shared_options.hpp"
#include "formats/plugin/user_plugin.hpp"
#include "io/file_names.hpp"

namespace spbench::cli {
namespace {

using Text = const std::string&;

struct RunCommand {
  RunOptions options;
  EmitSettings emit;
  const EmitForm* form = nullptr;
  std::string output = "-";
  bool quiet = false;
};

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
  command.option_defaults()->group("Output");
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

const EmitForm& choose_form(const RunCommand& run) {
  if (run.form != nullptr) return *run.form;
  if (const EmitForm* form = emit_form_for_file(run.output)) return *form;
  return *find_emit_form(run.output == "-" && is_terminal(STDOUT_FILENO) ? "table" : "csv");
}

void check_outputs(const RunCommand& run) {
  refuse_overwriting_inputs(run.output, run.options);
  if (has_tensor_extension(run.output) || compression_of(run.output) != Compression::none) {
    throw InputError(
        fmt::format("-o takes records, as plain text, so not the name {}", run.output));
  }
  const std::string& result = run.options.result_file;
  if (result.empty()) return;
  if (form_of(result).value_or(FileForm::frostt) != FileForm::frostt) {
    throw InputError("--write-result writes .tns; spbench convert can take it from there");
  }
  const bool clashes = result == "-" ? run.output == "-" || would_overwrite(result, run.output)
                                     : would_overwrite(run.output, result);
  if (clashes) throw InputError("--write-result and the records need different places; see -o");
}

ExitCode execute(RunCommand& run) {
  check_outputs(run);
  // With the records going to a file, someone at a terminal still wants to see who won.
  std::unique_ptr<Emitter> preview;
  if (run.output != "-" && !run.quiet && is_terminal(STDERR_FILENO)) {
    EmitSettings settings = run.emit;
    settings.colour = takes_colour(STDERR_FILENO);
    preview = find_emit_form("table")->make(settings);
  }
  run.emit.colour = run.output == "-" && takes_colour(STDOUT_FILENO);
  const EmitForm& form = choose_form(run);
  if (form.set_defaults != nullptr) form.set_defaults(run.options);
  ResultOutput output(run.output, form.make(run.emit));
  RunReporter reporter(run.quiet, output, std::move(preview), !form.has_reasons);
  try {
    spbench::run(run.options, reporter);
  } catch (...) {
    output.finish();
    throw;
  }
  output.finish();
  std::vector<std::string> named = run.options.variants;
  std::ranges::transform(run.options.plugins, std::back_inserter(named), plugin_name);
  return reporter.conclude(named);
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto run = std::make_shared<RunCommand>();
  add_tensor_files(command, run->options);
  add_input_options(command, run->options);
  add_case_options(command, run->options);
  add_measuring_options(command, run->options);
  add_compiler_options(command, run->options.compiler);
  command.add_flag_callback(
      "--no-cache", [run] { run->options.compiler.use_cache = false; },
      "Compile every kernel afresh");
  add_plugin_options(command, run->options);
  add_output_options(command, *run);
  command.footer(R"(Examples:
  spbench run --tns nips.tns
  spbench run --tns nips.tns.gz --k 8,64 --dtype f64,f32 -o results.csv
  spbench run --tns uber.tns --col-modes each --variant all --threads max
  spbench run --tns nips.tns --plugin mine.cpp --baseline mkl --rounds 5
  zcat big.tns.gz | spbench run --tns - --format slim --emit json)");
  return [run](Text command_line) {
    run->emit.command_line = command_line;
    return execute(*run);
  };
}

}  // namespace spbench::cli
