// Hands the declarations of base/option.hpp to CLI11, and has those that several commands share.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "bench/plan/run_options.hpp"
#include "cli/commands.hpp"

namespace spbench::cli {

/// What CLI11 has no place for.
struct OptionExtras {
  std::vector<std::string> suggestions;  ///< For the shell's completion.
  bool is_common = false;                ///< The help opens with these.
};

OptionExtras& extras_of(const CLI::Option& option);

/// As CLI11 spells them: "-o,--output", or "FILE" for an argument that has no flag.
std::string flags_for(const std::string& name, char letter);

/// `target` must outlive the command. An error in a value gets the option's name in front.
template <class Target>
CLI::Option* add_option(CLI::App& command, Target& target, const OptionOf<Target>& option) {
  using Takes = typename OptionOf<Target>::Takes;
  using Words = std::vector<std::string>;
  const std::string flags = flags_for(option.name, option.letter);
  const auto set = [&target, option](const std::string& text) {
    try {
      for (const std::string& item :
           option.takes == Takes::list ? split_at(text, ',') : Words{text})
        option.set(target, item);
    } catch (const InputError& error) {
      if (option.takes == Takes::repeats) throw;
      throw InputError(fmt::format("{}: {}", flags_for(option.name, 0), error.what()));
    }
  };
  if (option.takes == Takes::nothing)
    return command.add_flag_callback(
        flags, [set] { set(""); }, option.help);

  const auto set_each = [set](const Words& words) {
    for (const std::string& word : words) set(word);
    return true;
  };
  CLI::Option* added = nullptr;
  if (option.takes == Takes::repeats) {
    // After a flag's value, further words are the command's own arguments.
    added = command.add_option_function<Words>(flags, set_each, option.help);
    added->allow_extra_args(added->get_positional());
  } else {
    added =
        command.add_option(flags, CLI::callback_t(set_each), option.help)
            ->multi_option_policy(option.takes == Takes::list ? CLI::MultiOptionPolicy::TakeAll
                                                              : CLI::MultiOptionPolicy::TakeLast);
  }
  extras_of(*added).suggestions = option.suggestions;
  for (const std::string& other : option.excludes) added->excludes("--" + other);
  return added->type_name(option.placeholder)->required(option.is_required);
}

template <class Target>
void add_options(CLI::App& command, Target& target, const std::vector<OptionOf<Target>>& options) {
  for (const OptionOf<Target>& option : options) add_option(command, target, option);
}

/// Adds a group of `run`'s options. The help lists later options under the same heading.
void add_options(CLI::App& command, OptionGroup group, RunOptions& options);

/// The heading of a group in the help.
const char* heading_of(OptionGroup group);

/// For a command that reads tensors as `run` does, and times nothing.
class TensorArguments {
 public:
  /// The options that name the files, and then those that say how to read them.
  void add_files(CLI::App& command) { add_options(command, OptionGroup::files, given_); }
  void add_reading(CLI::App& command) { add_options(command, OptionGroup::input, given_); }
  void add_thread_count(CLI::App& command, std::string help);

  /// Throws InputError if there is none, a value is out of range, or printing would overwrite one.
  const std::vector<std::string>& checked_files() const;
  int thread_count_or(int usual) const {
    return given_.threads.empty() ? usual : given_.threads[0];
  }
  /// Also sets the memory budget.
  LoadSettings start_loading() const;

 private:
  RunOptions given_;
};

template <class Command>
OptionOf<Command> output_option(std::string Command::*path, std::string help) {
  return option("output", path, "FILE", std::move(help)).shortened_to('o');
}

void add_quiet(CLI::App& command, bool& quiet);

/// `--emit table|json`, for the commands that print one document.
void add_emit_json(CLI::App& command, bool& as_json);

}  // namespace spbench::cli
