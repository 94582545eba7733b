// The help, the man page and the reference in Markdown.
#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <sstream>

#include "base/text.hpp"
#include "base/wrapping.hpp"
#include "cli/exit_code.hpp"
#include "cli/manual/manual.hpp"
#include "spbench/run.hpp"

namespace spbench::cli {
namespace {

/// The text starts at the column `indent`, on the next line if the term reaches that far.
std::string help_entry(const std::string& term, const std::string& text, std::size_t indent,
                       std::size_t width) {
  const std::string head = "  " + term;
  std::string body = fit_lines(std::string(indent, ' ') + text, width) + '\n';
  if (head.size() + 2 <= body.find_first_not_of(' ')) return body.replace(0, head.size(), head);
  return fit_lines(head, width) + '\n' + body;
}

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

std::string man_ending(const CommandManual& command) {
  return (command.remarks.empty() ? "" : ".PP\n" + roff(command.remarks)) +
         (command.examples.empty() ? ""
                                   : ".PP\nExamples:\n.nf\n" + roff(command.examples) + ".fi\n");
}

std::string man_section(const CommandManual& command) {
  std::string text =
      fmt::format(".SH \"spbench {}\"\n{}", command.name, roff(command.summary + '.'));
  for (const auto& [title, options] : command.headings) {
    text += ".SS " + title + '\n';
    for (const OptionManual& option : options)
      text += ".TP\n.B " + roff(option.usage) + roff(option.help);
  }
  return text + man_ending(command);
}

/// An option that the command shares with `first` is only named.
std::string markdown_section(const CommandManual& command, const CommandManual& first) {
  const std::vector<OptionManual> earlier =
      &command == &first ? std::vector<OptionManual>() : first.options();
  std::vector<std::string> shared;
  std::string text = fmt::format("\n## spbench {}\n\n{}.\n\n    {}\n", command.name,
                                 command.summary, command.usage);
  for (const std::string& line : split_at(command.examples, '\n'))
    text += line.empty() ? "" : "  " + line + '\n';
  for (const auto& [title, options] : command.headings) {
    std::string items;
    for (const OptionManual& option : options) {
      if (!option.flags.empty() &&
          std::ranges::count(earlier, option.help, &OptionManual::help) > 0) {
        shared.push_back(option.flags.back());
      } else {
        items += fmt::format("- `{}`: {}\n", option.usage, option.help);
      }
    }
    if (!items.empty())
      text += (command.headings.size() > 1 ? "\n**" + title + "**\n\n" : "\n") + items;
  }
  if (!shared.empty())
    text += fmt::format("\nAs for [`{0}`](#spbench-{0}): `{1}`.\n", first.name,
                        fmt::join(shared, "`, `"));
  return text;
}

}  // namespace

std::string help_text(const CommandManual& command, std::size_t width) {
  constexpr std::size_t most_readable = 110;
  width = std::min(width, most_readable);
  std::string text =
      fit_lines(fmt::format("{}.\nUsage: {}\n", command.summary, command.usage), width);
  if (!command.commands.empty()) text += "\nCommands:\n";
  const std::size_t indent = command.commands.empty() ? 24 : 13;
  for (const CommandManual& inner : command.commands)
    text += help_entry(inner.name, inner.summary, indent, width);
  for (const auto& [title, options] : command.headings) {
    text += fmt::format("\n{}:\n", title);
    for (const OptionManual& option : options)
      text += help_entry(option.usage, option.help, indent, width);
  }
  if (!command.remarks.empty()) text += '\n' + fit_lines(command.remarks, width);
  if (!command.examples.empty()) text += "\nExamples:\n" + command.examples;
  return text;
}

std::string man_page(const CommandManual& program) {
  std::string text = fmt::format(
      ".TH SPBENCH 1 \"\" \"spbench {}\"\n.nh\n.ad l\n.SH NAME\nspbench \\- benchmark sparse "
      "kernels on FROSTT tensors\n"
      ".SH SYNOPSIS\n.B spbench\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n{}"
      "A LIST is comma-separated, and a default is in brackets.\n{}",
      version(), roff(program.summary + '.'), man_ending(program));
  for (const CommandManual& command : program.commands) text += man_section(command);
  text += ".SH \"EXIT STATUS\"\n";
  for (const auto& [code, meaning] : exit_code_meanings)
    text += fmt::format(".TP\n.B {}\n{}", static_cast<int>(code), roff(meaning));
  return text +
         ".SH \"SEE ALSO\"\nThe manual, in share/doc/spbench/docs under the program's prefix.\n";
}

std::string markdown_reference(const CommandManual& program) {
  std::string text =
      "# Commands and options\n\n"
      "`spbench doc markdown` writes this page from the options' declarations, so change those and "
      "not the page.\n"
      "A LIST is comma-separated, and a default is in square brackets. The "
      "[glossary](usage.md#glossary) explains the terms.\n";
  for (const CommandManual& command : program.commands)
    text += markdown_section(command, program.commands.front());
  text += "\n## Exit codes\n\n| Code | Meaning |\n| --- | --- |\n";
  for (const auto& [code, meaning] : exit_code_meanings)
    text += fmt::format("| {} | {} |\n", static_cast<int>(code), meaning);
  return text;
}

}  // namespace spbench::cli
