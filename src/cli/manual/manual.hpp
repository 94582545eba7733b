// What the commands declare of themselves, and the texts that are made from it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace CLI {
class App;
}  // namespace CLI

namespace spbench::cli {

struct OptionManual {
  std::vector<std::string> flags;  ///< Empty for an argument that has no flag.
  std::string usage;               ///< As in "-o, --output FILE".
  std::string help;
  bool takes_value;
  std::vector<std::string> values;  ///< Those that a shell may offer.
};

struct OptionHeading {
  std::string title;
  std::vector<OptionManual> options{};
};

struct CommandManual {
  std::string name;  ///< As in "run".
  std::string summary;
  std::string usage;
  std::vector<OptionHeading> headings{};
  std::string remarks{};  ///< A paragraph on each line.
  std::string examples{};
  std::vector<CommandManual> commands{};

  std::vector<OptionManual> options() const;
};

CommandManual manual_of(const CLI::App& command);

std::string help_text(const CommandManual& command, std::size_t width);
std::string man_page(const CommandManual& program);
/// The text of docs/reference.md.
std::string markdown_reference(const CommandManual& program);

std::string bash_completion(const CommandManual& program);
std::string zsh_completion(const CommandManual& program);
std::string fish_completion(const CommandManual& program);

}  // namespace spbench::cli
