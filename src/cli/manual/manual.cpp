#include "cli/manual/manual.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/arguments.hpp"

namespace spbench::cli {
namespace {

constexpr const char* common_heading = "Common options";

OptionManual describe_option(const CLI::Option& option) {
  OptionManual manual{{},
                      "",
                      option.get_description(),
                      option.get_items_expected_max() > 0,
                      extras_of(option).suggestions};
  for (const std::string& name : option.get_snames()) manual.flags.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) manual.flags.push_back("--" + name);
  const std::string placeholder = option.get_type_name();
  if (manual.values.empty() && placeholder.find('|') != std::string::npos)
    manual.values = split_at(placeholder, '|');
  manual.usage =
      option.get_positional() ? option.get_name() : fmt::to_string(fmt::join(manual.flags, ", "));
  if (manual.takes_value) manual.usage += ' ' + placeholder;
  if (option.get_required()) manual.help += " [required]";
  return manual;
}

std::string title_for(const CLI::Option& option) {
  if (option.get_positional()) return "Arguments";
  return extras_of(option).is_common ? common_heading : option.get_group();
}

std::string usage_of(const CLI::App& command) {
  if (command.get_parent() == nullptr) return "spbench COMMAND [OPTIONS]";
  std::string usage = fmt::format("spbench {} [OPTIONS]", command.get_name());
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    const std::string name = option->get_name() + (option->get_allow_extra_args() ? "..." : "");
    usage += ' ' + (option->get_required() ? name : '[' + name + ']');
  }
  return usage;
}

}  // namespace

std::vector<OptionManual> CommandManual::options() const {
  std::vector<OptionManual> all;
  for (const OptionHeading& heading : headings)
    all.insert(all.end(), heading.options.begin(), heading.options.end());
  return all;
}

CommandManual manual_of(const CLI::App& command) {
  CommandManual manual{command.get_name(),
                       command.get_description(),
                       usage_of(command),
                       {{"Arguments"}, {common_heading}}};
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    const std::string title = title_for(*option);
    if (std::ranges::count(manual.headings, title, &OptionHeading::title) == 0)
      manual.headings.push_back({title});
    std::ranges::find(manual.headings, title, &OptionHeading::title)
        ->options.push_back(describe_option(*option));
  }
  std::erase_if(manual.headings, [](const OptionHeading& one) { return one.options.empty(); });
  for (const std::string& line : split_at(command.get_footer(), '\n')) {
    if (line.starts_with("  ")) {
      manual.examples += line + '\n';
    } else if (!line.empty()) {
      manual.remarks += line + '\n';
    }
  }
  for (const CLI::App* inner : command.get_subcommands({}))
    manual.commands.push_back(manual_of(*inner));
  return manual;
}

}  // namespace spbench::cli
