#include "plan/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/index.hpp"
#include "collection/named_input.hpp"
#include "plan/sweep.hpp"
#include "spbench/error.hpp"
#include "system/output_file.hpp"

namespace spbench {
namespace {

constexpr int most_threads = 4096;
constexpr std::size_t most_shards = 1000000;

void require(bool condition, const std::string& message) {
  if (!condition) throw InputError(message);
}

void require_one_read_of_stdin(const std::vector<RunOptions>& sweeps) {
  std::ptrdiff_t reads = 0;
  for (const RunOptions& options : sweeps)
    reads += std::ranges::count(options.inputs, "-") + (options.operand_file == "-" ? 1 : 0);
  require(reads <= 1, "standard input can be read only once");
}

}  // namespace

void validate_cases(const RunOptions& options) {
  require(std::ranges::all_of(options.threads, [](int n) { return n >= 1 && n <= most_threads; }),
          fmt::format("--threads takes counts from 1 to {}", most_threads));
  require(std::ranges::all_of(options.ks, [](Index k) { return k >= 1 && k <= INT32_MAX; }),
          fmt::format("--k takes widths from 1 to {}", INT32_MAX));
  const std::vector<Op> ops = operations(options);
  require(options.ks.empty() || std::ranges::any_of(ops, has_width),
          "--k sets the width for spmm and gcn, which --op leaves out");
  require(options.broadcast == Broadcast::none || std::ranges::count(ops, Op::mul) > 0,
          "--broadcast is for mul, which --op leaves out");
  require(!options.vertices || std::ranges::count(ops, Op::gcn) > 0,
          "--vertices is for gcn, which --op leaves out");
  require(options.vertices.value_or(1) >= 1, "--vertices must be at least 1");
  require(options.padding_limit >= 1, "--padding-limit must be 1 or more");
}

void validate(const RunOptions& options) {
  require(!options.inputs.empty(), "no tensor was given; name one, as in --tns nips.tns");
  require_one_read_of_stdin({options});
  validate_cases(options);
  require(!options.mpi || options.operand_file != "-",
          "with --mpi, --x takes a file that every rank can read");
  require(options.rounds >= 1, "--rounds must be at least 1");
  require(options.plugin_flags.empty() || !options.plugins.empty(),
          "--plugin-flags needs a --plugin");
  const SamplingOptions& sampling = options.sampling;
  require(sampling.samples.value_or(1) >= 1, "--samples must be at least 1");
  require(sampling.warmup_calls >= 0, "--warmup cannot be negative");
  require(std::isfinite(sampling.min_seconds) && sampling.min_seconds >= 0,
          "--min-time must be a number of seconds, 0 or more");
  refuse_overwriting_inputs(options.result_file, options);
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
  if (!options.operand_file.empty()) inputs.push_back(options.operand_file);
  for (const PluginOptions& plugin : options.plugins) inputs.push_back(plugin.path);
  if (output.empty()) return;
  for (const std::string& input : inputs) refuse_overwriting(output, locate_input(input));
}

}  // namespace spbench
