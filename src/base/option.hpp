// The declaration of one option, of a run or of a command. For example,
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

/// An option that sets a part of a `Target`.
template <class Target>
struct OptionOf {
  using Words = std::vector<std::string>;

  enum class Takes {
    nothing,
    value,
    list,     ///< Items between commas.
    repeats,  ///< One item each time that it is given, since an item may hold a comma.
  };

  std::string name;  ///< The flag without its dashes, or in capitals an argument that has no flag.
  Takes takes = Takes::value;
  std::string placeholder;
  std::string help;
  /// Takes the value, or one more item. Throws InputError.
  std::function<void(Target&, const std::string&)> set;
  /// The inverse: the words from which `set` would make this value. A run's options all have it.
  std::function<Words(const Target&)> spell{};

  char letter = 0;      ///< Of its short flag, if it has one.
  Words suggestions{};  ///< For the shell's completion.
  Words excludes{};     ///< The names of earlier options that cannot be given with it.
  bool is_required = false;
  bool names_input_file = false;
  /// Set for an option that changes the work. It gives the text after `name=` in a case's name.
  std::function<std::string(const Target&)> in_case_name{};
  std::function<bool(const Target&)> is_valid{};
  std::string rule{};  ///< Follows the flag in the message for a value that is not valid.

  /// True unless it is at its default.
  bool is_given(const Target& target) const { return spell(target) != spell(Target()); }
  /// Throws InputError.
  void validate(const Target& target) const {
    if (is_valid && !is_valid(target)) throw InputError(fmt::format("--{} {}", name, rule));
  }

  // Each of these returns the option with one more property.

  /// Without `text`, a case's name has the option's own spelling.
  OptionOf naming_cases(std::function<std::string(const Target&)> text = {}) && {
    const auto own_spelling = [words = spell](const Target& target) {
      return fmt::to_string(fmt::join(words(target), ","));
    };
    return with(in_case_name, text ? std::move(text) : own_spelling);
  }
  OptionOf requiring(bool (*condition)(const Target&), std::string message) && {
    is_valid = condition;
    return with(rule, std::move(message));
  }
  OptionOf suggesting(Words values) && { return with(suggestions, std::move(values)); }
  OptionOf excluding(std::string other) && {
    excludes.push_back(std::move(other));
    return std::move(*this);
  }
  OptionOf required() && { return with(is_required, true); }
  OptionOf naming_input_file() && { return with(names_input_file, true); }
  OptionOf repeating() && { return with(takes, Takes::repeats); }
  OptionOf shortened_to(char flag) && { return with(letter, flag); }
  /// Replaces the way in which the value is read.
  OptionOf parsed_by(void (*parse)(Target&, const std::string&)) && { return with(set, parse); }

 private:
  template <class Member, class Value>
  OptionOf with(Member& member, Value value) {
    member = std::move(value);
    return std::move(*this);
  }
};

using Option = OptionOf<RunOptions>;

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

// A field is a pointer to a member, or what SPBENCH_OPTION_FIELD gives.
template <class Target, class T>
Target target_of(T Target::*field);
template <class Target, class T>
Target target_of(T& (*field)(Target&));

}  // namespace option_values

template <class Field>
using TargetOf = decltype(option_values::target_of(Field()));

/// The option for a member that holds a number or text, an optional one, or a list of them.
template <class Field, class Target = TargetOf<Field>>
OptionOf<Target> option(std::string name, Field field, std::string placeholder, std::string help) {
  using Takes = typename OptionOf<Target>::Takes;
  const Takes takes = placeholder.empty()     ? Takes::nothing
                      : placeholder == "LIST" ? Takes::list
                                              : Takes::value;
  return {std::move(name),
          takes,
          std::move(placeholder),
          std::move(help),
          [field](Target& target, const std::string& text) {
            option_values::read(text, std::invoke(field, target));
          },
          [field](const Target& target) {
            return option_values::spell(std::invoke(field, const_cast<Target&>(target)));
          }};
}

template <class Field>
auto flag_option(std::string name, Field field, std::string help) {
  return option(std::move(name), field, "", std::move(help));
}

/// One of an enumeration's names. The help gets the default at its end.
template <class Field>
auto choice_option(std::string name, Field field, const std::string& help) {
  TargetOf<Field> target;
  auto usual = std::invoke(field, target);
  return option(std::move(name), field, choice_names<decltype(usual)>("|"),
                fmt::format("{} [{}]", help, name_of(usual)));
}

/// A list of an enumeration's names. `usual` describes the default.
template <class Enum>
Option choices_option(std::string name, std::vector<Enum>& (*field)(RunOptions&),
                      const std::string& purpose, const std::string& usual) {
  return option(std::move(name), field, "LIST",
                fmt::format("{}: {} {}", purpose, choice_names<Enum>(", "), usual))
      .suggesting(split_words(choice_names<Enum>(" ")));
}

}  // namespace spbench
