#include "cli/arguments.hpp"

#include <map>
#include <sstream>

namespace spbench::cli {
namespace {

std::map<const CLI::Option*, std::vector<std::string>>& suggestions() {
  static std::map<const CLI::Option*, std::vector<std::string>> by_option;
  return by_option;
}

void set_named(const std::string& name, const Setter& set, const std::string& text) {
  try {
    set(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.substr(name.rfind(',') + 1), error.what()));
  }
}

}  // namespace

CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& placeholder,
                       const std::string& help, Setter set) {
  const auto take = [name, set = std::move(set)](const std::string& text) {
    set_named(name, set, text);
  };
  return command.add_option_function<std::string>(name, take, help)
      ->type_name(placeholder)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& help,
                      Setter add) {
  const auto take = [name, add = std::move(add)](const CLI::results_t& lists) {
    for (const std::string& list : lists) {
      std::istringstream items(list + ',');
      for (std::string item; std::getline(items, item, ',');) set_named(name, add, item);
    }
    return true;
  };
  return command.add_option(name, take, help)
      ->type_name("LIST")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& placeholder,
                      const std::string& help, std::string& target) {
  return add_value(command, name, placeholder, help,
                   [&target](const std::string& text) { target = text; });
}

CLI::Option* suggest(CLI::Option* option, std::vector<std::string> values) {
  suggestions()[option] = std::move(values);
  return option;
}

std::vector<std::string> suggestions_for(const CLI::Option& option) {
  if (suggestions().contains(&option)) return suggestions()[&option];
  std::vector<std::string> values;
  std::istringstream placeholder(option.get_type_name());
  for (std::string value; std::getline(placeholder, value, '|');) values.push_back(value);
  if (values.size() < 2) values.clear();
  return values;
}

void add_emit_json(CLI::App& command, bool& as_json) {
  add_value(command, "--emit", "table|json", "The output format [table]",
            [&as_json](const std::string& form) {
              if (form != "table" && form != "json") {
                throw InputError(excerpt(form) + " is not one of table, json");
              }
              as_json = form == "json";
            });
}

}  // namespace spbench::cli
