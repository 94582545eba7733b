#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <memory>

#include "base/suggestion.hpp"
#include "base/system/output_file.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/manual/manual.hpp"
#include "data/io/bytes/file_names.hpp"

namespace spbench::cli {
namespace {

struct DocForm {
  std::string_view name;
  std::string (*write)(const CommandManual&);
};

constexpr std::array doc_forms{DocForm{"man", man_page}, DocForm{"markdown", markdown_reference},
                               DocForm{"bash-completion", bash_completion},
                               DocForm{"zsh-completion", zsh_completion},
                               DocForm{"fish-completion", fish_completion}};

struct DocCommand {
  std::string which;
  std::string output = "-";
};

}  // namespace

Action define_doc(CLI::App& command) {
  const auto doc = std::make_shared<DocCommand>();
  std::vector<std::string_view> names;
  for (const DocForm& form : doc_forms) names.push_back(form.name);
  add_options(
      command, *doc,
      {option("WHICH", &DocCommand::which, fmt::to_string(fmt::join(names, "|")), "What to print")
           .required(),
       output_option(&DocCommand::output, "Write to this file instead of standard output")});
  command.footer(R"(  spbench doc man | man -l -
  source <(spbench doc bash-completion)
  spbench doc fish-completion | source)");
  return [doc, names, &command](const std::string& /*command_line*/) {
    const auto* form = std::ranges::find(doc_forms, doc->which, &DocForm::name);
    if (form == doc_forms.end()) throw InputError(not_one_of(doc->which, names));
    if (form->name != "markdown" || !doc->output.ends_with(".md"))
      refuse_named_format(doc->output, "use a name such as spbench.1 or spbench.bash");
    write_whole_file(doc->output, form->write(manual_of(*command.get_parent())));
    return ExitCode::done;
  };
}

}  // namespace spbench::cli
