#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/info_report.hpp"
#include "cli/shared_options.hpp"
#include "input/load.hpp"
#include "plan/case_name.hpp"
#include "plan/validate.hpp"

namespace spbench::cli {
namespace {

struct InfoCommand {
  RunOptions options;
  std::optional<Dtype> dtype;
  bool as_json = false;
  bool quiet = false;
};

ExitCode execute(const InfoCommand& info) {
  const RunOptions& options = info.options;
  validate(options);
  refuse_overwriting_inputs("-", options);
  memory::set_limit(options.memory_limit);
  Console console(info.quiet);
  const std::vector<std::string> labels = label_inputs(options.inputs);
  std::vector<TensorInfo> reports;
  ExitCode code = ExitCode::done;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::string text;
    try {
      for_each_flattening(options.inputs[i], options, console, [&](const LoadedMatrix& loaded) {
        reports.push_back(gather_info(labels[i], loaded, info.dtype));
        text += (reports.size() > 1 ? "\n" : "") + info_as_text(reports.back());
      });
    } catch (const Error& error) {
      console.error(error.what());
      code = graver(code, exit_code_for(error));
    }
    console.clear_progress();
    if (!info.as_json) print(text);
  }
  if (info.as_json && !reports.empty()) print(info_as_json(reports));
  return code;
}

}  // namespace

Action define_info(CLI::App& command) {
  const auto info = std::make_shared<InfoCommand>();
  add_emit_json(command, info->as_json);
  add_value(command, "--dtype", choice_names<Dtype>("|"),
            fmt::format("The type for which bytes are counted {}", usual_dtype_help),
            [info](const std::string& name) { info->dtype = parse_choice<Dtype>(name); });
  add_quiet(command, info->quiet);
  add_options(command, OptionGroup::files, info->options);
  add_options(command, OptionGroup::input, info->options);
  command.footer(R"(Examples:
  spbench info nips.tns
  spbench info --tns uber.tns.gz --col-modes each --emit json)");
  return [info](const std::string& /*command_line*/) { return execute(*info); };
}

}  // namespace spbench::cli
