#include "cli/judge_command.hpp"

#include <unistd.h>

#include <cmath>

#include "base/system/output_file.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "data/io/bytes/file_names.hpp"
#include "results/emitter.hpp"
#include "results/judge/judgement_text.hpp"

namespace spbench::cli {
namespace {

/// Keeps the warnings, since whoever reads a pull request does not see standard error.
class WarningKeeper : public Console {
 public:
  using Console::Console;

  void on_warning(const std::string& text) override {
    warnings.push_back(text);
    Console::on_warning(text);
  }

  std::vector<std::string> warnings;
};

void parse_threshold(JudgeOptions& options, const std::string& given) {
  const std::string text = given.substr(0, given.size() - (given.ends_with('%') ? 1 : 0));
  const auto percent = parse_number<double>(text);
  if (!std::isfinite(percent) || percent < 0)
    throw InputError(excerpt(text) + " is not a percentage of 0 or more");
  options.threshold_percent = percent;
}

JudgementForm form_by_extension(const std::string& path) {
  const EmitForm* form = emit_form_for_file(path);
  if (const auto known = find_choice<JudgementForm>(form == nullptr ? "" : form->name))
    return *known;
  refuse_named_format(path, "end the name in .txt, .md or .json, or choose a form with --emit");
  return JudgementForm::table;
}

}  // namespace

void JudgeCommand::add_options(CLI::App& command) {
  add_option(
      command, options,
      option("threshold", &JudgeOptions::threshold_percent, "PERCENT",
             fmt::format("A slowdown of more than this percentage counts as a regression [{}]",
                         options.threshold_percent))
          .parsed_by(parse_threshold));
  add_option(
      command, options.metric,
      OptionOf<Metric>{
          "metric", OptionOf<Metric>::Takes::value, "FIELD",
          fmt::format(
              "The field of the results to compare: a time, a size or a rate, such as pack_ms "
              "or gflops [{}]",
              options.metric.name()),
          [](Metric& metric, const std::string& name) { metric = Metric(name); }}
          .suggesting(Metric::names()));
  cli::add_options(
      command, options,
      {flag_option("strict", &JudgeOptions::is_strict,
                   "Also fail if the measurements of a case are inconclusive"),
       flag_option(
           "allow-missing", &JudgeOptions::allows_missing,
           "Do not fail if a case in the old results is missing or skipped in the new ones")});
  cli::add_options(command, *this,
                   {option("emit", &JudgeCommand::form, choice_names<JudgementForm>("|"),
                           "The output format [chosen by the extension of -o; otherwise 'table']"),
                    output_option(&JudgeCommand::output,
                                  "Write the verdicts to this file instead of standard output")});
  add_quiet(command, quiet);
}

ExitCode JudgeCommand::execute(const std::function<Judgement(Observer&)>& judge) const {
  const JudgementForm chosen = form ? *form : form_by_extension(output);
  OutputFile file(output);
  WarningKeeper console(quiet);
  const Judgement judgement = judge(console);
  console.clear_progress();
  switch (chosen) {
    case JudgementForm::table:
      file.write(
          judgement_as_table(judgement, output == "-" ? style_of(STDOUT_FILENO) : TextStyle()));
      break;
    case JudgementForm::markdown:
      file.write(judgement_as_markdown(judgement, console.warnings));
      break;
    case JudgementForm::json: file.write(judgement_as_json(judgement));
  }
  file.publish();
  if (output != "-" && !quiet) console.show(judgement_as_table(judgement, style_of(STDERR_FILENO)));
  if (judgement.count(Verdict::wrong) > 0) return ExitCode::kernel_fault;
  return judgement.has_failure() ? ExitCode::regression : ExitCode::done;
}

}  // namespace spbench::cli
