#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <csignal>
#include <iterator>
#include <span>

#include "base/fault.hpp"
#include "base/parse.hpp"
#include "base/suggestion.hpp"
#include "base/system/processes.hpp"
#include "base/text.hpp"
#include "bench/run/worker.hpp"
#include "bench/run/worker_process.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/manual/manual.hpp"
#include "cli/run_command.hpp"
#include "spbench/run.hpp"

namespace spbench::cli {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*define)(CLI::App&);
};

constexpr std::array commands{
    Command{"run", "Time kernels on one or more tensors", define_run},
    Command{"info", "Describe a tensor and the matrix that it is flattened to", define_info},
    Command{"convert", "Write a tensor in another file format", define_convert},
    Command{"gen", "Generate a synthetic tensor", define_gen},
    Command{"order", "Compute an ordering that reduces fill or bandwidth", define_order},
    Command{"list", "Show the kernels, the libraries and FROSTT's tensors", define_list},
    Command{"source", "Print the source code of the kernel that a case compiles", define_source},
    Command{"gate", "Run two benchmark commands in turn, and fail if the new one is slower",
            define_gate},
    Command{"compare", "Compare saved results, and fail if the new ones are slower",
            define_compare},
    Command{"fetch", "Download FROSTT tensors and SuiteSparse matrices by name", define_fetch},
    Command{"report", "Turn saved results into an HTML, Markdown or LaTeX report, with figures",
            define_report},
    Command{"doc", "Print the man page, the reference of options, or a shell's completion",
            define_doc},
};

/// CLI11 takes its words from the back. After `--cxxflags=`, it would take the next word as the
/// value, so the empty value becomes a word of its own.
std::vector<std::string> words_to_parse(std::span<char*> arguments) {
  std::vector<std::string> words;
  for (const std::string word : arguments.subspan(1)) {
    const bool has_empty_value = word.starts_with("--") && word.find('=') == word.size() - 1;
    words.push_back(word.substr(0, word.size() - (has_empty_value ? 1 : 0)));
    if (has_empty_value) words.emplace_back();
  }
  return {words.rbegin(), words.rend()};
}

const CLI::App& chosen_command(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : *app.get_subcommands().front();
}

std::string explain_mistake(const CLI::ParseError& error, const CLI::App& app) {
  const CLI::App& command = chosen_command(app);
  const bool has_command = &command != &app;
  const std::vector<OptionManual> options = manual_of(command).options();
  std::vector<std::string_view> names{"--help"};
  for (const OptionManual& option : options)
    names.insert(names.end(), option.flags.begin(), option.flags.end());
  if (!has_command) std::ranges::transform(commands, std::back_inserter(names), &Command::name);
  for (const std::string& word : app.remaining(true)) {
    const std::string name = word.substr(0, word.find('='));
    if (has_command && !name.starts_with('-')) continue;
    if (const std::string guess = did_you_mean(name, names); !guess.empty())
      return fmt::format("there is no {} {}{}", name.starts_with('-') ? "option" : "command",
                         excerpt(name), guess);
    if (!has_command) break;
  }
  return fmt::format("{}; {}", error.what(),
                     has_command ? fmt::format("see spbench {} --help", command.get_name())
                                 : "start with a command, as in spbench run --tns FILE");
}

ExitCode dispatch(std::span<char*> arguments) {
  CLI::App app("Benchmarks sparse kernels on FROSTT tensors, and checks every result", "spbench");
  app.set_version_flag("--version", fmt::format("spbench {}", version()))
      ->description("Print the version")
      ->group("Options");
  app.require_subcommand(0, 1);

  app.footer(R"(  spbench run --tns nips.tns
  spbench run --tns nips.tns --op spmv,spmm --variant all -o results.csv
  spbench info nips.tns
  spbench run --help)");
  std::vector<std::pair<CLI::App*, Action>> actions;
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    subcommand->footer("");
    actions.emplace_back(subcommand, command.define(*subcommand));
  }

  try {
    app.parse(words_to_parse(arguments));
  } catch (const CLI::CallForVersion& request) {
    print(fmt::format("{}\n", request.what()));
    return ExitCode::done;
  } catch (const CLI::Success&) {
    print(help_text(manual_of(chosen_command(app)), style_of(STDOUT_FILENO).width));
    return ExitCode::done;
  } catch (const CLI::ParseError& error) {
    throw InputError(explain_mistake(error, app));
  }
  for (const auto& [subcommand, action] : actions) {
    if (subcommand->parsed()) return action(join_words({arguments.begin(), arguments.end()}));
  }
  Console(false).show(help_text(manual_of(app), style_of(STDERR_FILENO).width));
  return ExitCode::bad_input;
}

/// A file or the worker's channel would otherwise take a closed stream's number, and get its text.
/// The stand-in is open the wrong way round, so using it still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// Starts MPI if the command asks for it, and returns false on the processes that are not to print.
bool takes_the_floor(std::span<char*> arguments) {
  const bool asks = arguments.size() > 2 && std::string_view(arguments[1]) == "run" &&
                    std::ranges::any_of(arguments, [](std::string_view word) {
                      return word.substr(0, word.find('=')) == mpi_flag;
                    });
  if (!asks || Processes::world().is_first()) return true;
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  return false;
}

}  // namespace
}  // namespace spbench::cli

int main(int argc, char** argv) {
  using namespace spbench::cli;
  // So that passing `ulimit -f` is an error to report, like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // If this were inherited as ignored, the way in which a child has ended would be lost.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  occupy_closed_streams();
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  bool prints = true;
  try {
    if (argc == 3 && std::string_view(argv[1]) == spbench::worker_command) {
      spbench::serve_supervisor(spbench::parse_number<int>(argv[2]));
      return 0;
    }
    prints = takes_the_floor(arguments);
    return static_cast<int>(dispatch(arguments));
  } catch (const std::exception& error) {
    if (prints) Console(false).error(spbench::Fault::of(error).message);
    return static_cast<int>(exit_code_for(error));
  }
}
