#include "bench/plan/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/option.hpp"
#include "base/system/output_file.hpp"
#include "bench/measure/operation.hpp"
#include "bench/measure/result_file.hpp"
#include "bench/operations/registry.hpp"
#include "bench/plan/keyed_options.hpp"
#include "bench/plan/operation_options.hpp"
#include "bench/plan/run_options.hpp"
#include "bench/plan/sweep.hpp"
#include "data/collection/named_input.hpp"
#include "kernels/backends/python/script.hpp"
#include "spbench/error.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

constexpr std::size_t most_shards = 1000000;

void require(bool condition, const std::string& message) {
  if (!condition) throw InputError(message);
}

void require_one_read_of_stdin(const std::vector<RunOptions>& sweeps) {
  std::ptrdiff_t reads = 0;
  for (const RunOptions& options : sweeps)
    reads +=
        std::ranges::count(options.inputs, "-") + std::ranges::count(side_inputs(options), "-");
  require(reads <= 1, "standard input can be read only once");
}

}  // namespace

void validate_cases(const RunOptions& options) {
  for (const Option& option : all_run_options()) option.validate(options);
  validate_keyed_options(options);
  const std::vector<const Operation*> ops = operations(options);
  require(widths(options).empty() || std::ranges::any_of(ops, &Operation::has_width),
          fmt::format("--{} sets the width for {}, which --op leaves out",
                      options.ks.empty() ? "rank" : "k", list_operations(&Operation::has_width)));
  for (const Option& own : operation_options()) {
    const auto has_it = [&](const Operation& op) { return takes_option(op, own); };
    require(
        !own.is_given(options) ||
            std::ranges::any_of(ops, [&](const Operation* op) { return has_it(*op); }),
        fmt::format("--{} is for {}, which --op leaves out", own.name, list_operations(has_it)));
  }
  require(options.cores.empty() || widths(options).empty() ||
              !std::ranges::all_of(ops, [](const Operation* op) { return takes_core(*op); }),
          "--core gives a rank for each mode, so leave out --rank");
  require(!options.steps || std::ranges::any_of(ops, &Operation::is_algorithm),
          fmt::format("--steps is for {}, which --op leaves out",
                      list_operations(&Operation::is_algorithm)));
}

void validate(const RunOptions& options) {
  require(!options.inputs.empty(), "no tensor was given; name one, as in --tns nips.tns");
  require_one_read_of_stdin({options});
  validate_cases(options);
  require(!options.mpi || options.operand_file != "-",
          "with --mpi, --x takes a file that every rank can read");
  refuse_overwriting_inputs(options.result_file, options);
  if (!options.result_file.empty())
    require_name_for(operations(options).front()->result_form, options.result_file);
}

void validate(const Batch& batch) {
  require(!batch.sweeps.empty(), "the batch has no sweep");
  for (const RunOptions& options : batch.sweeps) {
    validate(options);
    require(options.mpi == batch.sweeps.front().mpi, "--mpi is for the whole batch");
    for (const RunOptions& other : batch.sweeps)
      refuse_overwriting_inputs(options.result_file, other);
  }
  require_one_read_of_stdin(batch.sweeps);
  const auto [index, count] = batch.shard;
  require(index >= 1 && index <= count && count <= most_shards,
          fmt::format("--shard I/N takes I from 1 to N, and N up to {}", most_shards));
}

void refuse_overwriting_inputs(const std::string& output, const RunOptions& options) {
  std::vector<std::string> inputs = options.inputs;
  std::ranges::copy(side_inputs(options), std::back_inserter(inputs));
  for (const PluginOptions& plugin : options.plugins) inputs.push_back(plugin.path);
  for (const RivalOptions& rival : options.rivals) {
    if (is_python_file(rival.name)) inputs.push_back(rival.name);
    if (!rival.path.empty()) inputs.push_back(rival.path);
  }
  if (output.empty()) return;
  for (const std::string& input : inputs) refuse_overwriting(output, locate_input(input));
}

}  // namespace spbench
