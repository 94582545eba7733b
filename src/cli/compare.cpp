#include "results/judge/compare.hpp"

#include <memory>

#include "base/system/output_file.hpp"
#include "cli/arguments.hpp"
#include "cli/judge_command.hpp"
#include "results/saved_results.hpp"

namespace spbench::cli {
namespace {

struct CompareCommand : JudgeCommand {
  std::string old_path;
  std::string new_path;

  std::vector<Record> read_side(const std::string& path, Observer& observer) const {
    std::vector<Record> records;
    for (const SavedResults& saved : read_results({path}, observer)) {
      refuse_overwriting(output, saved.source);
      if (saved.form.empty()) observer.on_warning(saved.source + " is empty");
      records.insert(records.end(), saved.records.begin(), saved.records.end());
    }
    return records;
  }
};

}  // namespace

Action define_compare(CLI::App& command) {
  const auto state = std::make_shared<CompareCommand>();
  add_options(
      command, *state,
      {option("OLD", &CompareCommand::old_path, "FILE",
              "The results before the change: a file from spbench run or Google Benchmark's JSON, "
              "or a folder of such files")
           .required(),
       option("NEW", &CompareCommand::new_path, "FILE",
              "The results after the change, as a file or a folder like OLD")
           .required()});
  state->add_options(command);
  command.footer(R"(  spbench compare main-runs/ branch-runs/ -o verdict.md
  spbench compare old.csv new.csv --metric pack_ms --threshold 20)");
  return [state](const std::string& /*command_line*/) {
    return state->execute([&](Observer& observer) {
      const std::vector<Record> before = state->read_side(state->old_path, observer);
      return compare(before, state->read_side(state->new_path, observer), state->options, observer);
    });
  };
}

}  // namespace spbench::cli
