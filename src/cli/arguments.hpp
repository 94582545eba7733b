// The kinds of option that the commands declare.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "base/parse.hpp"

namespace spbench::cli {

using Setter = std::function<void(const std::string&)>;

/// An option with one value. An InputError from `set` gets the option's name in front.
CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& placeholder,
                       const std::string& help, Setter set);

/// An option with a comma-separated list, which may be repeated. `add` gets each item.
CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& help,
                      Setter add);

/// An option whose value is text, such as a path.
CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& placeholder,
                      const std::string& help, std::string& target);

/// Gives the shell's completion some values of an option whose placeholder does not list them.
CLI::Option* suggest(CLI::Option* option, std::vector<std::string> values);
std::vector<std::string> suggestions_for(const CLI::Option& option);

/// `--emit table|json`, for the commands that print one document.
void add_emit_json(CLI::App& command, bool& as_json);

template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::string& help,
                        Enum& target) {
  return add_value(command, name, choice_names<Enum>("|"),
                   fmt::format("{} [{}]", help, name_of(target)),
                   [&target](const std::string& text) { target = parse_choice<Enum>(text); });
}

}  // namespace spbench::cli
