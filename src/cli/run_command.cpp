#include "cli/run_command.hpp"

#include "cli/arguments.hpp"
#include "cli/run_config.hpp"
#include "cli/shared_options.hpp"

namespace spbench::cli {
namespace {

using Text = const std::string&;

std::string emit_names(std::string_view separator) {
  std::vector<std::string_view> names;
  for (const EmitForm& form : emit_forms()) names.push_back(form.name);
  return fmt::format("{}", fmt::join(names, separator));
}

void add_output_options(CLI::App& command, RunCommand& run) {
  add_options(command, OptionGroup::output, run.options);
  add_value(
      command, "--emit", emit_names("|"),
      "The output format [chosen by the extension of -o; otherwise 'table' on a terminal\n"
      "and 'csv' in a pipe]",
      [&](Text name) {
        run.form = find_emit_form(name);
        if (run.form == nullptr) {
          throw InputError(fmt::format("{} is not one of {}", excerpt(name), emit_names(", ")));
        }
      });
  add_text(command, "-o,--output", "FILE",
           "Save the results to this file, adding each case as it finishes", run.output);
  command.add_flag("--explain", run.emit.explains,
                   "Show what limits each case's speed: memory bandwidth, scattered reads,\n"
                   "load imbalance or threading overhead");
  add_quiet(command, run.quiet);
}

Shard parse_shard(Text text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw InputError(excerpt(text) + " is not of the form 2/8");
  return {parse_number<std::size_t>(text.substr(0, slash)),
          parse_number<std::size_t>(text.substr(slash + 1))};
}

void add_batch_options(CLI::App& command, RunCommand& run) {
  add_options(command, OptionGroup::batch, run.options);
  command.get_option(mpi_flag)->disable_flag_override();
  suggest(
      add_text(command, "--config", "FILE",
               fmt::format("Read options and tensors from a TOML file, or run a built-in suite:\n"
                           "{}",
                           fmt::join(suite_names(), ", ")),
               run.config),
      suite_names());
  command.add_flag(
      "--resume", run.resumes,
      "Continue an earlier run: keep the cases that succeeded in the -o file, and run the rest");
  add_value(command, "--shard", "I/N",
            "Split the cases into N parts and run only part I, as in 2/8.\n"
            "Give each part its own -o file",
            [&](Text text) { run.shard = parse_shard(text); });
  command.add_flag("--in-process", run.is_in_process,
                   "Run the cases in this process instead of a worker process, which helps in a\n"
                   "debugger. A crash then ends the whole run");
  command.add_flag("--dry-run", run.is_dry, "Only list the cases that would run");
}

}  // namespace

void add_run_options(CLI::App& command, RunCommand& run) {
  using enum OptionGroup;
  for (const OptionGroup group :
       {files, input, cases, formats, measuring, compiler, cache, plugins})
    add_options(command, group, run.options);
  add_batch_options(command, run);
  add_output_options(command, run);
}

bool is_for_whole_run(const CLI::Option& option) {
  return option.get_group() == heading_of(OptionGroup::batch) ||
         option.get_group() == heading_of(OptionGroup::output);
}

}  // namespace spbench::cli
