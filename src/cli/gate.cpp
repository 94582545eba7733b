#include "results/judge/gate.hpp"

#include <memory>
#include <random>

#include "base/system/output_file.hpp"
#include "cli/arguments.hpp"
#include "cli/judge_command.hpp"
#include "results/judge/gated_command.hpp"
#include "results/judge/saved_runs.hpp"

namespace spbench::cli {
namespace {

struct GateCommand : JudgeCommand {
  std::string old_command;
  std::string new_command;
  std::string history_folder;
  GateOptions plan{.seed = std::random_device()()};

  Judgement judge(Observer& observer) const {
    GatedCommand before(old_command, "--old");
    GatedCommand after(new_command, "--new");
    for (const GatedCommand* command : {&before, &after}) {
      for (const std::string& file : command->files()) refuse_overwriting(output, file);
    }
    std::optional<SavedRuns> saved;
    if (!history_folder.empty()) saved.emplace(history_folder);
    const auto run_side = [&](Evidence::Side side) {
      if (side == Evidence::Side::before) return before.run(observer);
      std::vector<Record> records = after.run(observer);
      if (saved) saved->add(records);
      return records;
    };
    return gate(run_side, plan, options, observer);
  }
};

}  // namespace

Action define_gate(CLI::App& command) {
  const auto state = std::make_shared<GateCommand>();
  add_options(
      command, *state,
      {option(
           "old", &GateCommand::old_command, "COMMAND",
           "The command to time before the change. It must print the CSV or JSON of spbench run, "
           "or Google Benchmark's JSON. It is run without a shell")
           .required(),
       option("new", &GateCommand::new_command, "COMMAND",
              "The command to time after the change; see --old")
           .required(),
       option("save", &GateCommand::history_folder, "DIR",
              "Keep the runs of the new command in a file in this folder, for report --trend")});
  add_options(command, state->plan,
              {option("pairs", &GateOptions::pairs, "N",
                      fmt::format("The number of pairs of runs, one old and one new, in a batch. "
                                  "Up to {} batches run, "
                                  "until every case has a verdict [{}]",
                                  gate_batches, state->plan.pairs)),
               option("seed", &GateOptions::seed, "N",
                      "The seed for the random order of the runs [random]")});
  state->add_options(command);
  command.footer(R"(  spbench gate --old 'spbench run t.tns --plugin mine=old.so --variant mine' \
               --new 'spbench run t.tns --plugin mine=new.so --variant mine')");
  return [state](const std::string& /*command_line*/) {
    return state->execute([&](Observer& observer) { return state->judge(observer); });
  };
}

}  // namespace spbench::cli
