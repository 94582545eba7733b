// What `compare` and `gate` share: their options, their output and their exit code.
#pragma once

#include <functional>

#include "base/choices.hpp"
#include "cli/commands.hpp"
#include "results/judge/judgement.hpp"
#include "spbench/observer.hpp"

namespace spbench::cli {

enum class JudgementForm { table, markdown, json };

inline Choices<JudgementForm> choices(JudgementForm /*tag*/) {
  return {{"table", JudgementForm::table},
          {"markdown", JudgementForm::markdown},
          {"json", JudgementForm::json}};
}

struct JudgeCommand {
  JudgeOptions options;
  std::optional<JudgementForm> form;
  std::string output = "-";
  bool quiet = false;

  void add_options(CLI::App& command);
  ExitCode execute(const std::function<Judgement(Observer&)>& judge) const;
};

}  // namespace spbench::cli
