// The declaration of one option of a run. For example,
//
//     option("rounds", SPBENCH_OPTION_FIELD(rounds), "N", "Repeat the sweep")
//         .requiring([](const RunOptions& run) { return run.rounds >= 1; }, "must be at least 1")
//
// gives the flag, its help, its key in a config file, its check and its way to the worker process.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/parse.hpp"
#include "spbench/options.hpp"

/// Names a member of RunOptions, however deeply it is nested.
#define SPBENCH_OPTION_FIELD(path) (+[](RunOptions & run) -> auto& { return run.path; })

namespace spbench {

struct Option {
  using Words = std::vector<std::string>;

  enum class Takes {
    nothing,
    value,
    list,     ///< Items between commas.
    repeats,  ///< One item each time that it is given, since an item may hold a comma.
  };

  std::string name;  ///< The flag without its dashes.
  Takes takes = Takes::value;
  std::string placeholder;
  std::string help;
  /// Takes the value, or one more item. Throws InputError.
  std::function<void(RunOptions&, const std::string&)> set;
  /// The inverse: the words from which `set` would make this value.
  std::function<Words(const RunOptions&)> spell;

  Words suggestions{};     ///< For the shell's completion.
  std::string excludes{};  ///< The name of an earlier option that cannot be given with it.
  bool names_input_file = false;
  /// Set for an option that changes the work. It gives the text after `name=` in a case's name.
  std::function<std::string(const RunOptions&)> in_case_name{};
  std::function<bool(const RunOptions&)> is_valid{};
  std::string rule{};  ///< Follows the flag in the message for a value that is not valid.

  /// True unless it is at its default.
  bool is_given(const RunOptions& options) const;
  /// Throws InputError.
  void validate(const RunOptions& options) const;

  // Each of these returns the option with one more property.
  /// Without `text`, a case's name has the option's own spelling.
  Option naming_cases(std::function<std::string(const RunOptions&)> text = {}) &&;
  Option requiring(bool (*condition)(const RunOptions&), std::string message) &&;
  Option suggesting(Words values) &&;
  Option excluding(std::string other) &&;
  Option naming_input_file() &&;
  /// Replaces the way in which the value is read.
  Option parsed_by(void (*parse)(RunOptions&, const std::string&)) &&;
};

namespace option_values {

template <class T>
void read(const std::string& text, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = true;
  } else if constexpr (std::is_enum_v<T>) {
    value = parse_choice<T>(text);
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = parse_number<T>(text);
  } else {
    value = text;
  }
}
template <class T>
void read(const std::string& text, std::optional<T>& value) {
  read(text, value.emplace());
}
template <class T>
void read(const std::string& text, std::vector<T>& values) {
  read(text, values.emplace_back());
}

template <class T>
Option::Words spell(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return {std::string(name_of(value))};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {value ? "1" : "0"};
  } else {
    return {fmt::format("{}", value)};
  }
}
template <class T>
Option::Words spell(const std::optional<T>& value) {
  return value ? spell(*value) : Option::Words();
}
template <class T>
Option::Words spell(const std::vector<T>& values) {
  Option::Words words;
  for (const T& value : values) words.push_back(spell(value).front());
  return words;
}

}  // namespace option_values

template <class T>
using OptionField = T& (*)(RunOptions&);

/// The option for a member that holds a number or text, an optional one, or a list of them.
template <class T>
Option option(std::string name, OptionField<T> field, std::string placeholder, std::string help) {
  const Option::Takes takes = placeholder.empty()     ? Option::Takes::nothing
                              : placeholder == "LIST" ? Option::Takes::list
                                                      : Option::Takes::value;
  return {
      std::move(name),
      takes,
      std::move(placeholder),
      std::move(help),
      [field](RunOptions& run, const std::string& text) { option_values::read(text, field(run)); },
      [field](const RunOptions& run) {
        return option_values::spell(field(const_cast<RunOptions&>(run)));
      }};
}

inline Option flag_option(std::string name, OptionField<bool> field, std::string help) {
  return option(std::move(name), field, "", std::move(help));
}

/// One of an enumeration's names. The help gets the default at its end.
template <class Enum>
Option choice_option(std::string name, OptionField<Enum> field, const std::string& help) {
  RunOptions usual;
  return option(std::move(name), field, choice_names<Enum>("|"),
                fmt::format("{} [{}]", help, name_of(field(usual))));
}

/// A list of an enumeration's names. `usual` describes the default.
template <class Enum>
Option choices_option(std::string name, OptionField<std::vector<Enum>> field,
                      const std::string& purpose, const std::string& usual) {
  return option(std::move(name), field, "LIST",
                fmt::format("{}: {}\n{}", purpose, choice_names<Enum>(", "), usual))
      .suggesting(split_words(choice_names<Enum>(" ")));
}

}  // namespace spbench
