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
      "The form [by -o's extension; else table on a terminal, csv in a pipe]", [&](Text name) {
        run.form = find_emit_form(name);
        if (run.form == nullptr) {
          throw InputError(fmt::format("{} is not one of {}", excerpt(name), emit_names(", ")));
        }
      });
  add_text(command, "-o,--output", "FILE", "Save each case here as it finishes", run.output);
  command.add_flag("--explain", run.emit.explains,
                   "Say what limits each case: memory, scattered reads, imbalance or overhead");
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
  suggest(add_text(command, "--config", "FILE",
                   fmt::format("Options and tensors from TOML, or a suite: {}",
                               fmt::join(suite_names(), ", ")),
                   run.config),
          suite_names());
  command.add_flag("--resume", run.resumes, "Keep the ok cases that -o has, and run the rest");
  add_value(command, "--shard", "I/N", "Run the I-th of N parts, from 1, into an -o of its own",
            [&](Text text) { run.shard = parse_shard(text); });
  command.add_flag("--in-process", run.is_in_process,
                   "Start no worker process, as for a debugger; a crash then ends the run");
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
