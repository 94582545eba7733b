#include "collection/fetch.hpp"

#include <memory>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/shared_options.hpp"

namespace spbench::cli {
namespace {

struct FetchCommand {
  std::vector<std::string> names;
  FetchOptions options;
  bool quiet = false;
};

ExitCode execute(const FetchCommand& command) {
  std::vector<const CatalogueEntry*> tensors;
  for (const std::string& name : command.names)
    tensors.push_back(
        &find_in_catalogue(name.starts_with("frostt:") ? name.substr(name.find(':') + 1) : name));

  Console console(command.quiet);
  std::size_t failures = 0;
  for (const CatalogueEntry* tensor : tensors) {
    try {
      const std::string path = fetch(*tensor, command.options, console);
      console.clear_progress();
      print(path + '\n');
    } catch (const ResourceError& error) {
      console.error(error.what());
      ++failures;
    }
  }
  if (failures < tensors.size()) console.on_note(frostt_citation);
  return failures == 0 ? ExitCode::done : ExitCode::machine_could_not;
}

}  // namespace

Action define_fetch(CLI::App& command) {
  const auto state = std::make_shared<FetchCommand>();
  std::vector<std::string> names;
  for (const CatalogueEntry& tensor : catalogue()) names.push_back(tensor.name);
  suggest(
      command
          .add_option("NAME", state->names, "A tensor that list shows, or the start of its name")
          ->type_name("")
          ->required(),
      names);
  add_text(command, "--dir", "DIR", "Where they go [$SPBENCH_DATA, else under the cache]",
           state->options.folder);
  add_text(command, "--mirror", "URL", "Serves NAME.tns.gz [$SPBENCH_MIRROR, else FROSTT]",
           state->options.mirror);
  add_quiet(command, state->quiet);
  command.footer(R"(Examples:
  spbench fetch nips uber
  spbench fetch amazon --dir /scratch/frostt)");
  return [state](const std::string& /*command_line*/) { return execute(*state); };
}

}  // namespace spbench::cli
