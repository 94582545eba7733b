#include "cli/arguments.hpp"

#include <cctype>
#include <map>
#include <utility>

#include "base/suggestion.hpp"
#include "bench/plan/validate.hpp"

namespace spbench::cli {

OptionExtras& extras_of(const CLI::Option& option) {
  static std::map<const CLI::Option*, OptionExtras> by_option;
  return by_option[&option];
}

std::string flags_for(const std::string& name, char letter) {
  if (std::isupper(name.front()) != 0) return name;
  return letter == 0 ? "--" + name : fmt::format("-{},--{}", letter, name);
}

void add_options(CLI::App& command, OptionGroup group, RunOptions& options) {
  for (const Option& option : options_in(group)) {
    CLI::Option* added = add_option(command, options, option)->group(heading_of(group));
    if (group != OptionGroup::files) continue;
    added->allow_extra_args();
    command
        .add_option_function<Option::Words>(
            "files",
            [&](const Option::Words& files) {
              for (const std::string& file : files) option.set(options, file);
            },
            "The same as --" + option.name)
        ->type_name(option.placeholder);
  }
  if (group != OptionGroup::files) command.option_defaults()->group(heading_of(group));
}

const char* heading_of(OptionGroup group) {
  switch (group) {
    case OptionGroup::files:
    case OptionGroup::input: return "Input";
    case OptionGroup::cases: return "Cases";
    case OptionGroup::formats: return "Formats";
    case OptionGroup::measuring: return "Measuring";
    case OptionGroup::compiler:
    case OptionGroup::cache: return "Compiler";
    case OptionGroup::plugins: return "Plugins and rivals";
    case OptionGroup::batch: return "Batch";
    default: return "Output";
  }
}

void TensorArguments::add_thread_count(CLI::App& command, std::string help) {
  const auto parse = [](RunOptions& given, const std::string& count) {
    given.threads = {parse_thread_count(count)};
  };
  add_option(command, given_, {"threads", Option::Takes::value, "N", std::move(help), parse});
}

const std::vector<std::string>& TensorArguments::checked_files() const {
  validate(given_);
  refuse_overwriting_inputs("-", given_);
  return given_.inputs;
}

LoadSettings TensorArguments::start_loading() const {
  memory::set_limit(given_.memory_limit);
  return load_settings(given_);
}

void add_quiet(CLI::App& command, bool& quiet) {
  add_option(command, quiet,
             flag_option(
                 "quiet", +[](bool& own) -> bool& { return own; },
                 "Print no notes or progress; warnings and errors are still printed")
                 .shortened_to('q'));
}

void add_emit_json(CLI::App& command, bool& as_json) {
  const auto parse = [](bool& own, const std::string& form) {
    if (form != "table" && form != "json") throw InputError(not_one_of(form, {"table", "json"}));
    own = form == "json";
  };
  add_option(
      command, as_json,
      {"emit", OptionOf<bool>::Takes::value, "table|json", "The output format [table]", parse});
}

}  // namespace spbench::cli
