// Where a shell gets no values to offer, it offers files. In a list, it completes the last item.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/manual/manual.hpp"

namespace spbench::cli {
namespace {

std::string with_backslashes(const std::string& text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// A menu has room only for the first clause.
std::string gist_of(const OptionManual& option) {
  std::string gist = option.help;
  for (const char* end : {". ", "; ", " ["}) gist = gist.substr(0, gist.find(end));
  return gist;
}

bool takes_file(const OptionManual& option) {
  return option.values.empty() || option.usage.ends_with("FILE");
}

std::string bash_case(const CommandManual& command) {
  std::string arms;
  std::vector<std::string> flags{"--help"};
  std::vector<std::string> operands;
  for (const OptionManual& option : command.options()) {
    flags.insert(flags.end(), option.flags.begin(), option.flags.end());
    if (option.flags.empty()) {
      operands = option.values;
    } else if (option.takes_value) {
      arms += fmt::format("        {}) words='{}' ;;\n", fmt::join(option.flags, " | "),
                          fmt::join(option.values, " "));
    }
  }
  return fmt::format(R"(    {})
      case $previous in
{}        *) [[ $current == -* ]] && words='{}' || words='{}' ;;
      esac
      ;;
)",
                     command.name, arms, fmt::join(flags, " "), fmt::join(operands, " "));
}

std::string zsh_case(const CommandManual& command) {
  std::vector<std::string> specs{"--help[Show the help]"};
  std::string operands;
  for (const OptionManual& option : command.options()) {
    const std::string values = with_backslashes(join_words(option.values), ":");
    std::string action = "_sequence compadd - " + values;
    if (takes_file(option)) action = fmt::format("{{compadd - {}; _files}}", values);
    if (option.flags.empty()) operands = "*:argument:" + action;
    for (const std::string& flag : option.flags) {
      specs.push_back(fmt::format(
          "*{}{}[{}]{}", flag, option.takes_value && flag.starts_with("--") ? "=" : "",
          with_backslashes(gist_of(option), "[]\\"), option.takes_value ? ":value:" + action : ""));
    }
  }
  if (!operands.empty()) specs.push_back(operands);
  std::string text = fmt::format("    {}) _arguments", command.name);
  for (const std::string& spec : specs) text += " \\\n      " + join_words({spec});
  return text + " ;;\n";
}

std::string fish_text(const std::string& text) {
  return '\'' + with_backslashes(text, "'\\") + '\'';
}

std::string fish_line(const CommandManual& command, const OptionManual& option) {
  if (option.flags.empty() && option.values.empty()) return {};
  std::string line = fmt::format("complete -c spbench -n '__spbench_runs {}'", command.name);
  for (const std::string& flag : option.flags)
    line += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
  if (option.takes_value && !option.flags.empty()) line += " -r";
  if (!takes_file(option)) line += " -f";
  if (!option.values.empty())
    line += " -a " + fish_text(fmt::format("(__spbench_items {})", join_words(option.values)));
  return line + " -d " + fish_text(gist_of(option)) + '\n';
}

}  // namespace

std::string bash_completion(const CommandManual& program) {
  std::string cases;
  std::vector<std::string> names{"--help", "--version"};
  for (const CommandManual& command : program.commands) {
    cases += bash_case(command);
    names.push_back(command.name);
  }
  return fmt::format(R"(# shellcheck shell=bash
# Written by `spbench doc bash-completion`. Where it has no words to offer, bash offers files.
_spbench() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD == 1)) && words='{}'
  # In a list, the last item is completed.
  local last=${{current##*,}}
  mapfile -t COMPREPLY < <(compgen -P "${{current%"$last"}}" -W "$words" -- "$last")
}}
complete -o default -F _spbench spbench
)",
                     cases, fmt::join(names, " "));
}

std::string zsh_completion(const CommandManual& program) {
  std::string cases;
  std::vector<std::string> names;
  for (const CommandManual& command : program.commands) {
    cases += zsh_case(command);
    names.push_back(command.name + ':' + command.summary);
  }
  return fmt::format(R"(#compdef spbench
# Written by `spbench doc zsh-completion`.
_spbench() {{
  if ((CURRENT == 2)); then
    local -a names=({})
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _spbench ]]; then _spbench "$@"; else compdef _spbench spbench; fi
)",
                     join_words(names), cases);
}

std::string fish_completion(const CommandManual& program) {
  std::string text = R"(# Written by `spbench doc fish-completion`.
function __spbench_runs
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
function __spbench_items
    set -l earlier (commandline -ct | string replace -r -- '^--[^=]*=' '' | string match -r -- '.*,')
    printf '%s\n' "$earlier"$argv
end
complete -c spbench -l help -d 'Show the help'
)";
  for (const CommandManual& command : program.commands) {
    text += fmt::format("complete -c spbench -n __fish_use_subcommand -f -a {} -d {}\n",
                        command.name, fish_text(command.summary));
    for (const OptionManual& option : command.options()) text += fish_line(command, option);
  }
  return text;
}

}  // namespace spbench::cli
