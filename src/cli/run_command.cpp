#include "cli/run_command.hpp"

#include "base/suggestion.hpp"
#include "cli/arguments.hpp"
#include "cli/run_config.hpp"

namespace spbench::cli {
namespace {

using Text = const std::string&;
using Takes = OptionOf<RunCommand>::Takes;

std::vector<std::string_view> emit_names() {
  std::vector<std::string_view> names;
  for (const EmitForm& form : emit_forms()) names.push_back(form.name);
  return names;
}

void parse_form(RunCommand& run, Text name) {
  run.form = find_emit_form(name);
  if (run.form == nullptr) throw InputError(not_one_of(name, emit_names()));
}

void add_output_options(CLI::App& command, RunCommand& run) {
  add_options(command, OptionGroup::output, run.options);
  add_options(command, run,
              {{"emit", Takes::value, fmt::to_string(fmt::join(emit_names(), "|")),
                "The output format [chosen by the extension of -o; otherwise 'table' on a terminal "
                "and 'csv' in a pipe]",
                parse_form},
               output_option(&RunCommand::output,
                             "Save the results to this file, adding each case as it finishes")});
  add_option(command, run.emit,
             flag_option("explain", &EmitSettings::explains,
                         "Show what limits each case's speed: memory bandwidth, scattered reads, "
                         "load imbalance or threading overhead"));
  add_quiet(command, run.quiet);
}

void parse_shard(RunCommand& run, Text text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw InputError(excerpt(text) + " is not of the form 2/8");
  run.shard = {parse_number<std::size_t>(text.substr(0, slash)),
               parse_number<std::size_t>(text.substr(slash + 1))};
}

void add_batch_options(CLI::App& command, RunCommand& run) {
  add_options(command, OptionGroup::batch, run.options);
  command.get_option(mpi_flag)->disable_flag_override();
  add_options(
      command, run,
      {option("config", &RunCommand::config, "FILE",
              fmt::format("Read options and tensors from a TOML file, or run a built-in suite: "
                          "{}",
                          fmt::join(suite_names(), ", ")))
           .suggesting(suite_names()),
       flag_option("resume", &RunCommand::resumes,
                   "Continue an earlier run: keep the cases that succeeded in the -o file, "
                   "and run the rest"),
       {"shard", Takes::value, "I/N",
        "Split the cases into N parts and run only part I, as in 2/8. "
        "Give each part its own -o file",
        parse_shard},
       flag_option("in-process", &RunCommand::is_in_process,
                   "Run the cases in this process instead of a worker process, which helps in a "
                   "debugger. A crash then ends the whole run"),
       flag_option("dry-run", &RunCommand::is_dry,
                   "Check the options, the plugins and the top of each file, and list the cases "
                   "that would run")});
}

}  // namespace

void add_run_options(CLI::App& command, RunCommand& run) {
  using enum OptionGroup;
  for (const OptionGroup group :
       {files, input, cases, formats, measuring, compiler, cache, plugins})
    add_options(command, group, run.options);
  add_batch_options(command, run);
  add_output_options(command, run);
  for (const char* flag : {"--tns", "--op", "--format", "--variant", "--threads", "--k", "--rank",
                           "--rounds", "--plugin", "--rival", "--baseline", "--output"})
    extras_of(*command.get_option(flag)).is_common = true;
}

bool is_for_whole_run(const CLI::Option& option) {
  return option.get_group() == heading_of(OptionGroup::batch) ||
         option.get_group() == heading_of(OptionGroup::output);
}

}  // namespace spbench::cli
