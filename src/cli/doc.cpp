// The man page and the bash completion, from the commands' own definitions.
#include <memory>
#include <sstream>

#include "base/system/output_file.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "data/io/bytes/file_names.hpp"
#include "spbench/run.hpp"

namespace spbench::cli {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& program) {
  return program.get_subcommands({});
}

std::vector<std::string> flags_of(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const std::string& name : option.get_snames()) flags.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

/// Each line starts with a character of no width, so that none reads as a request.
std::string roff(const std::string& text) {
  std::string escaped;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); escaped += '\n') {
    escaped += "\\&";
    for (const char c : line) {
      const std::size_t special = std::string_view("\\-'|").find(c);
      escaped += special == std::string::npos ? std::string(1, c)
                                              : std::array{"\\e", "\\-", "\\(aq", "|\\:"}[special];
    }
  }
  return escaped;
}

std::string man_examples(const CLI::App& command) {
  return command.get_footer().empty() ? "" : ".PP\n.nf\n" + roff(command.get_footer()) + ".fi\n";
}

std::string man_section(const CLI::App& command) {
  std::string text = fmt::format(".SH \"spbench {}\"\n{}", command.get_name(),
                                 roff(command.get_description() + '.'));
  std::string group = "Options";
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    if (!option->get_positional() &&
        option->get_group() != std::exchange(group, option->get_group()))
      text += ".SS " + group + '\n';
    const std::string name = option->get_positional()
                                 ? option->get_name()
                                 : fmt::format("{}", fmt::join(flags_of(*option), ", "));
    text += ".TP\n.B " + roff(takes_value(*option) ? name + ' ' + option->get_type_name() : name) +
            roff(option->get_description());
  }
  return text + man_examples(command);
}

std::string man_page(const CLI::App& program) {
  std::string text = fmt::format(
      ".TH SPBENCH 1 \"\" \"spbench {}\"\n.nh\n.ad l\n.SH NAME\nspbench \\- benchmark sparse "
      "kernels on FROSTT tensors\n"
      ".SH SYNOPSIS\n.B spbench\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n{}"
      "A LIST is comma-separated, and a default is in brackets.\n{}",
      version(), roff(program.get_description()), man_examples(program));
  for (const CLI::App* command : commands_of(program)) text += man_section(*command);
  text += ".SH \"EXIT STATUS\"\n";
  for (const auto& [code, meaning] : exit_code_meanings)
    text += fmt::format(".TP\n.B {}\n{}", static_cast<int>(code), roff(meaning));
  return text +
         ".SH \"SEE ALSO\"\nThe manual, in share/doc/spbench/docs under the program's prefix.\n";
}

std::string completion_case(const CLI::App& command) {
  std::string arms;
  std::vector<std::string> flags;
  std::vector<std::string> operands;
  for (const CLI::Option* option : command.get_options()) {
    const std::vector<std::string> own = flags_of(*option);
    flags.insert(flags.end(), own.begin(), own.end());
    if (option->get_positional()) {
      operands = suggestions_for(*option);
    } else if (takes_value(*option)) {
      arms += fmt::format("        {}) words='{}' ;;\n", fmt::join(own, " | "),
                          fmt::join(suggestions_for(*option), " "));
    }
  }
  return fmt::format(R"(    {})
      case $previous in
{}        *) [[ $current == -* ]] && words='{}' || words='{}' ;;
      esac
      ;;
)",
                     command.get_name(), arms, fmt::join(flags, " "), fmt::join(operands, " "));
}

std::string bash_completion(const CLI::App& program) {
  std::string cases;
  std::vector<std::string> names{"--help", "--version"};
  for (const CLI::App* command : commands_of(program)) {
    cases += completion_case(*command);
    names.push_back(command->get_name());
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

struct DocCommand {
  std::string which;
  std::string output = "-";
};

}  // namespace

Action define_doc(CLI::App& command) {
  const auto doc = std::make_shared<DocCommand>();
  add_options(
      command, *doc,
      {option("WHICH", &DocCommand::which, "man|bash-completion", "What to print").required(),
       output_option(&DocCommand::output, "Write to this file instead of standard output")});
  command.footer(R"(Examples:
  spbench doc man | man -l -
  source <(spbench doc bash-completion))");
  return [doc, &command](const std::string& /*command_line*/) {
    if (doc->which != "man" && doc->which != "bash-completion")
      throw InputError(excerpt(doc->which) + " is not one of man, bash-completion");
    refuse_named_format(doc->output, "use a name such as spbench.1 or spbench.bash");
    const CLI::App& program = *command.get_parent();
    write_whole_file(doc->output,
                     doc->which == "man" ? man_page(program) : bash_completion(program));
    return ExitCode::done;
  };
}

}  // namespace spbench::cli
