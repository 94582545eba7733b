#include "cli/shared_options.hpp"

#include <algorithm>

#include "cli/arguments.hpp"

namespace spbench::cli {
namespace {

CLI::Option* add_repeatable(CLI::App& command, const std::string& name, const std::string& help,
                            const Setter& add) {
  using Items = std::vector<std::string>;
  return command.add_option_function<Items>(
      name, [add](const Items& items) { std::ranges::for_each(items, add); }, help);
}

CLI::Option* add_one(CLI::App& command, const Option& option, const Setter& set) {
  const std::string flag = "--" + option.name;
  switch (option.takes) {
    case Option::Takes::nothing:
      return command.add_flag_callback(
          flag, [set] { set(""); }, option.help);
    case Option::Takes::list: return add_list(command, flag, option.help, set);
    case Option::Takes::repeats:
      return add_repeatable(command, flag, option.help, set)->type_name(option.placeholder);
    default: return add_value(command, flag, option.placeholder, option.help, set);
  }
}

}  // namespace

void add_options(CLI::App& command, OptionGroup group, RunOptions& options) {
  for (const Option& option : options_in(group)) {
    const Setter set = [&](const std::string& text) { option.set(options, text); };
    CLI::Option* added = add_one(command, option, set)->group(heading_of(group));
    if (!option.suggestions.empty()) suggest(added, option.suggestions);
    if (!option.excludes.empty()) added->excludes("--" + option.excludes);
    if (group == OptionGroup::files) {
      add_repeatable(command, "files", "The same as --" + option.name, set)
          ->type_name(option.placeholder);
    } else if (option.takes == Option::Takes::repeats) {
      // The words that follow its value are tensor files.
      added->allow_extra_args(false);
    }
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
    case OptionGroup::plugins: return "Plugins";
    case OptionGroup::batch: return "Batch";
    default: return "Output";
  }
}

void add_quiet(CLI::App& command, bool& quiet) {
  command.add_flag("-q,--quiet", quiet,
                   "Print no notes or progress; warnings and errors are still printed");
}

}  // namespace spbench::cli
