// Option values, read strictly and refused with a message that says what would do.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <functional>
#include <string>
#include <vector>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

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

template <class Number>
Number parse_number(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) throw InputError(excerpt(text) + " is too large");
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError(fmt::format("{} is not a {}number", excerpt(text),
                                 std::is_floating_point_v<Number> ? ""
                                 : std::is_signed_v<Number>       ? "whole "
                                                                  : "whole, non-negative "));
  }
  return number;
}

/// "512M", "1.5G", "8GiB" or plain bytes. The units are powers of 1024.
std::uint64_t parse_size(const std::string& text);

template <class Enum>
std::string choice_names(std::string_view separator) {
  std::vector<std::string_view> names;
  for (const auto& choice : choices(Enum{})) names.push_back(choice.name);
  return fmt::format("{}", fmt::join(names, separator));
}

template <class Enum>
Enum parse_choice(const std::string& text) {
  if (const auto value = find_choice<Enum>(text)) return *value;
  throw InputError(fmt::format("{} is not one of {}", excerpt(text), choice_names<Enum>(", ")));
}

template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::string& help,
                        Enum& target) {
  return add_value(command, name, choice_names<Enum>("|"),
                   fmt::format("{} [{}]", help, name_of(target)),
                   [&target](const std::string& text) { target = parse_choice<Enum>(text); });
}

}  // namespace spbench::cli
