#include <unistd.h>
#include "bench/plan/case_name.hpp"
#include "bench/plan/run_options.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/info_report.hpp"
#include "data/input/load.hpp"

namespace spbench::cli {
namespace {

struct InfoCommand {
  TensorArguments input;
  std::optional<Dtype> dtype;
  int tensor_formats = 0;  ///< Above 0 if they are asked for, and below if they are refused.
  bool as_json = false;
  bool quiet = false;
};

/// Sorting and packing take about a second for each million entries.
constexpr Index most_entries_packed_unasked = 10'000'000;

std::optional<ModeInfo> mode_info_if_wanted(const InfoCommand& info, const LoadedMatrix& loaded,
                                            Dtype dtype, Console& console) {
  const Matrix& matrix = loaded.matrix;
  if (matrix.order() < 2 || matrix.nnz() == 0 || is_integer(dtype) || is_complex(dtype) ||
      find_misfit(dtype, matrix))
    return std::nullopt;
  const bool is_usual = info.tensor_formats == 0 && matrix.order() > 2;
  const bool is_quick = matrix.nnz() <= most_entries_packed_unasked;
  if (info.tensor_formats > 0 || (is_usual && is_quick))
    return gather_mode_info(matrix, loaded.flattening, dtype, default_k);
  if (is_usual) {
    console.on_note(
        "the fibres, the slices and the sizes of MTTKRP's formats are left out, since they are "
        "slow to compute for a tensor this large; --tensor-formats adds them");
  }
  return std::nullopt;
}

ExitCode execute(const InfoCommand& info) {
  const std::vector<std::string>& files = info.input.checked_files();
  const LoadSettings settings = info.input.start_loading();
  Console console(info.quiet);
  const std::vector<std::string> labels = label_inputs(files);
  std::vector<TensorInfo> reports;
  ExitCode code = ExitCode::done;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::string text;
    try {
      for_each_flattening(files[i], settings, console, [&](const LoadedMatrix& loaded) {
        reports.push_back(gather_info(labels[i], loaded, info.dtype));
        // It does not depend on the flattening.
        reports.back().mode_info =
            text.empty() ? mode_info_if_wanted(info, loaded, reports.back().dtype, console)
                         : reports[reports.size() - 2].mode_info;
        text += (reports.size() > 1 ? "\n" : "") +
                info_as_text(reports.back(), style_of(STDOUT_FILENO));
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
  add_option(command, *info,
             option("dtype", &InfoCommand::dtype, choice_names<Dtype>("|"),
                    fmt::format("Show each format's size for this type "
                                "{}",
                                usual_dtype_help)));
  command.add_flag(
      "--tensor-formats,!--no-tensor-formats", info->tensor_formats,
      fmt::format(
          "Also count fibres and slices, and show the sizes of MTTKRP's formats, which is slow "
          "[on for a tensor with 3 or more modes and up to {} entries]",
          with_commas(most_entries_packed_unasked)));
  add_quiet(command, info->quiet);
  info->input.add_files(command);
  info->input.add_reading(command);
  command.footer(R"(  spbench info nips.tns
  spbench info --tns uber.tns.gz --col-modes each --emit json)");
  return [info](const std::string& /*command_line*/) { return execute(*info); };
}

}  // namespace spbench::cli
