#include "bench/load.hpp"
#include "bench/sweep.hpp"
#include "bench/validate.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/shared_options.hpp"
#include "formats/kernel_source.hpp"
#include "io/read_tensor.hpp"
#include "tensor/flatten.hpp"

namespace spbench::cli {
namespace {

struct SourceCommand {
  RunOptions options;
  bool quiet = false;
};

Case choose_case(RunOptions options, Console& console) {
  if (options.formats.empty() && options.variants.empty()) options.formats = {"csr"};
  if (options.threads.empty()) options.threads = {1};
  const std::vector<Case> cases = expand_sweep(options, select_kernels(options, true, console));
  if (cases.size() > 1 || options.inputs.size() > 1 || options.each_column_mode) {
    throw InputError("source prints one case, so give each option one value");
  }
  if (cases.front().kernel.variant->built_in) {
    throw InputError(fmt::format("{} is built into spbench, so it has no source to compile",
                                 cases.front().kernel.variant->name));
  }
  return cases.front();
}

std::unique_ptr<PackedMatrix> print_source(const Matrix& matrix, const Case& which) {
  const Team team(which.problem.threads, Binding::none);
  auto packed = which.kernel.variant->pack(matrix, which.problem, team);
  print(kernel_source(packed->code()));
  return packed;
}

ExitCode execute(const SourceCommand& source) {
  const RunOptions& options = source.options;
  Console console(source.quiet);
  validate_cases(options);
  memory::set_limit(options.memory_limit);
  const Case which = choose_case(options, console);
  if (!options.inputs.empty()) {
    for_each_flattening(options.inputs.front(), options, console, [&](const LoadedMatrix& loaded) {
      console.clear_progress();
      print_source(loaded.matrix, which);
    });
    return ExitCode::done;
  }
  MemorySource example("1 1 0.1\n2 2 0.2\n");
  const Matrix matrix = flatten(read_tensor(example, "example", {}).tensor, {});
  if (const std::string detail = print_source(matrix, which)->detail(); !detail.empty()) {
    console.on_note(
        fmt::format("this is for {}; with --tns it is for that tensor's encoding", detail));
  }
  return ExitCode::done;
}

}  // namespace

Action define_source(CLI::App& command) {
  const auto source = std::make_shared<SourceCommand>();
  add_quiet(command, source->quiet);
  add_case_options(command, source->options);
  add_tensor_files(command, source->options);
  add_input_options(command, source->options);
  command.footer(R"(Examples:
  spbench source --variant merge --k 8
  spbench source --tns nips.tns --format slim > slim.cpp)");
  return [source](const std::string& /*command_line*/) { return execute(*source); };
}

}  // namespace spbench::cli
