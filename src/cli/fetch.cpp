#include "data/collection/fetch.hpp"

#include <memory>
#include <set>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "data/collection/catalogue.hpp"

namespace spbench::cli {
namespace {

struct FetchCommand {
  std::vector<std::string> names;
  FetchOptions options;
  bool quiet = false;
};

ExitCode execute(const FetchCommand& command) {
  std::vector<RemoteTensor> tensors;
  for (const std::string& name : command.names) tensors.push_back(find_remote_tensor(name));

  Console console(command.quiet);
  std::size_t failures = 0;
  std::set<std::string_view> citations;
  for (const RemoteTensor& tensor : tensors) {
    try {
      const std::string path = fetch(tensor, command.options, console);
      console.clear_progress();
      print(path + '\n');
      citations.insert(tensor.citation);
    } catch (const ResourceError& error) {
      console.error(error.what());
      ++failures;
    }
  }
  for (const std::string_view citation : citations) console.on_note(std::string(citation));
  return failures == 0 ? ExitCode::done : ExitCode::machine_could_not;
}

}  // namespace

Action define_fetch(CLI::App& command) {
  const auto state = std::make_shared<FetchCommand>();
  std::vector<std::string> names;
  for (const CatalogueEntry& tensor : catalogue()) names.push_back(tensor.name);
  add_option(command, *state,
             option("NAME", &FetchCommand::names, "",
                    "The name, or part of the name, of a FROSTT tensor that 'spbench list' shows; "
                    "or suitesparse:GROUP/NAME for a SuiteSparse matrix")
                 .repeating()
                 .suggesting(names)
                 .required());
  add_options(command, state->options,
              {option("dir", &FetchOptions::folder, "DIR",
                      "The folder to download into [$SPBENCH_DATA, or else spbench/tensors under "
                      "$XDG_CACHE_HOME or ~/.cache]"),
               option("mirror", &FetchOptions::mirror, "URL",
                      "Download from this mirror, as URL/NAME.tns.gz or URL/MM/GROUP/NAME.tar.gz "
                      "[$SPBENCH_MIRROR, or else the collection's own site]")});
  add_quiet(command, state->quiet);
  command.footer(R"(  spbench fetch nips uber
  spbench fetch amazon --dir /scratch/frostt
  spbench fetch suitesparse:Williams/cant)");
  return [state](const std::string& /*command_line*/) { return execute(*state); };
}

}  // namespace spbench::cli
