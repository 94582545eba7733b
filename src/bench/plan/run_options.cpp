#include "bench/plan/run_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>
#include <string_view>
#include <system_error>

#include "base/lists.hpp"
#include "bench/operations/registry.hpp"
#include "bench/plan/input_options.hpp"
#include "bench/plan/keyed_options.hpp"
#include "bench/plan/operation_options.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/text/numbers.hpp"
#include "results/emitter.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

using Text = const std::string&;
using Run = const RunOptions&;
using Options = std::vector<Option>;

Option::Words as_words(const std::vector<std::string_view>& names) {
  return {names.begin(), names.end()};
}

Option operations_option() {
  Option::Words names;
  for (const Operation* op : all_operations()) names.emplace_back(op->name);
  std::string other_names;
  for (const Operation* op : all_operations()) {
    if (!op->other_name.empty())
      other_names += fmt::format("; '{}' means '{}'", op->other_name, op->name);
  }
  const auto spell = [](Run run) {
    Option::Words words;
    for (const Op id : run.ops) words.emplace_back(find_operation(id).name);
    return words;
  };
  return Option{"op",
                Option::Takes::list,
                "LIST",
                fmt::format("The operations to time: {}{} "
                            "[spmv; spmm if --k is given; mttkrp if --rank is given]",
                            fmt::join(names, ", "), other_names),
                [](RunOptions& run, Text name) { run.ops.push_back(find_operation(name).id); },
                spell}
      .suggesting(names);
}

Option formats_option() {
  std::vector<std::string_view> usual;
  std::vector<std::string_view> usual_for_tensors;
  for (const Format& format : all_formats()) {
    if (format.in_default_sweep)
      (format.kind == SparseKind::tensor ? usual_for_tensors : usual).push_back(format.name);
  }
  return option("format", SPBENCH_OPTION_FIELD(formats), "LIST",
                fmt::format("The storage formats to time, or 'all': "
                            "{} "
                            "[{}; for {}, {}]",
                            fmt::join(format_names(), ", "), fmt::join(usual, ","),
                            list_operations(&Operation::takes_tensor),
                            fmt::join(usual_for_tensors, ",")))
      .parsed_by([](RunOptions& run, Text name) {
        if (find_emit_form(name) != nullptr) {
          throw InputError(
              fmt::format("this picks the storage format ({}); for {} output, use --emit {}",
                          fmt::join(format_names(), ", "), name, name));
        }
        run.formats.push_back(name);
      })
      .suggesting(as_words(format_names()));
}

/// The table calls the variant `rows` "csr/rows", so users may too.
std::string without_format(Text kernel) {
  const std::size_t slash = kernel.find('/');
  const bool has_format =
      slash != std::string::npos && contains(format_names(), kernel.substr(0, slash));
  return has_format ? kernel.substr(slash + 1) : kernel;
}

bool are_widths(const std::vector<std::uint64_t>& ks) {
  return std::ranges::all_of(ks, [](Index k) { return k >= 1 && k <= INT32_MAX; });
}

Options case_options() {
  const std::string width_rule = fmt::format("takes widths from 1 to {}", INT32_MAX);
  const std::vector<std::string_view> variants = variant_names(registered_kernels());
  Options options{
      operations_option(),
      formats_option(),
      option(
          "variant", SPBENCH_OPTION_FIELD(variants), "LIST",
          fmt::format(
              "The kernels to time, or 'all'; spbench list describes them: "
              "{} "
              "[each format's default variant, your plugins and, without --format, the libraries]",
              fmt::join(variants, ", ")))
          .parsed_by(
              [](RunOptions& run, Text name) { run.variants.push_back(without_format(name)); })
          .suggesting(as_words(variants)),
      option("threads", SPBENCH_OPTION_FIELD(threads), "LIST",
             "The thread counts to time; 'max' is one thread per physical core [1, 2, 4 ... max]")
          .parsed_by([](RunOptions& run, Text n) { run.threads.push_back(parse_thread_count(n)); })
          .requiring(
              [](Run run) {
                return std::ranges::all_of(run.threads,
                                           [](int n) { return n >= 1 && n <= most_threads; });
              },
              fmt::format("takes counts from 1 to {}", most_threads)),
      option("k", SPBENCH_OPTION_FIELD(ks), "LIST",
             fmt::format("The number of columns in the dense operands, for {} [{}; for {}, {}]",
                         list_operations(&Operation::has_width), default_k,
                         list_operations(takes_core),
                         find_operation(Op::tucker).primitive->usual_width))
          .requiring([](Run run) { return are_widths(run.ks); }, width_rule)
          .naming_cases(),
      option("rank", SPBENCH_OPTION_FIELD(ranks), "LIST",
             "The rank for the operations on a whole tensor; another name for --k")
          .requiring([](Run run) { return are_widths(run.ranks); }, width_rule),
      choices_option("dtype", SPBENCH_OPTION_FIELD(dtypes), "The element types", usual_dtype_help)
          .naming_cases(),
      choices_option("reorder", SPBENCH_OPTION_FIELD(reorderings),
                     "How to reorder the rows and columns", "[none]")
          .naming_cases(),
      choices_option("device", SPBENCH_OPTION_FIELD(devices), "The devices to run the kernels on",
                     "[cpu]")
          .naming_cases(),
      choice_option("index", SPBENCH_OPTION_FIELD(index_width),
                    "The width in bits of the indices in the standard formats, such as CSR; "
                    "'auto' uses 32 if they fit")
          .naming_cases(),
      choice_option("layout", SPBENCH_OPTION_FIELD(layout),
                    "Store the dense matrices in row-major or column-major order")
          .naming_cases(),
      flag_option("transpose-b", SPBENCH_OPTION_FIELD(transpose_operand),
                  "Store the dense operand as its conjugate transpose: k x n instead of n x k")
          .naming_cases()};
  for (Option& own : operation_options()) options.push_back(std::move(own));
  return options;
}

Option parameter_option(const Parameter& parameter) {
  const std::string name(parameter.name);
  const auto add = [&parameter, name](RunOptions& run, Text value) {
    // Now, so that an error names the option.
    parameter.normalize(value);
    run.format_parameters[name].push_back(value);
  };
  const auto spell = [name](Run run) {
    return run.format_parameters.contains(name) ? run.format_parameters.at(name) : Option::Words();
  };
  return {name, Option::Takes::list, "LIST", parameter.help, add, spell};
}

Options format_options() {
  Options options;
  for (const Format& format : all_formats()) {
    for (const Parameter& parameter : format.parameters) {
      if (std::ranges::count(options, parameter.name, &Option::name) == 0)
        options.push_back(parameter_option(parameter));
    }
  }
  options.push_back(
      option("padding-limit", SPBENCH_OPTION_FIELD(padding_limit), "N",
             fmt::format(
                 "Skip a padded format, such as ell, if it would store more than N values for each "
                 "entry of the tensor [{}]",
                 RunOptions().padding_limit))
          .requiring([](Run run) { return run.padding_limit >= 1; }, "must be 1 or more"));
  return options;
}

Options measuring_options() {
  const SamplingOptions usual;
  return {
      choice_option(
          "fill", SPBENCH_OPTION_FIELD(fill),
          "How to fill the dense operand: 'r' is random, 'u' is all ones, 'd' is row index plus "
          "column index, 's' is random at 7% of the positions and 0 elsewhere, and 'h' is "
          "like 's' with 0.5%")
          .naming_cases(),
      option("x", SPBENCH_OPTION_FIELD(operand_file), "FILE",
             "Read the dense operand from a file. For a whole tensor, read the factor matrices "
             "from a Tensor Toolbox ktensor file")
          .excluding("fill")
          .naming_input_file()
          .naming_cases([](Run run) { return tensor_name(run.operand_file); }),
      choice_option(
          "bind", SPBENCH_OPTION_FIELD(binding),
          "How to pin threads to cores: 'close' uses consecutive cores, 'spread' uses evenly "
          "spaced ones, and 'none' does not pin them")
          .naming_cases(),
      option("min-time", SPBENCH_OPTION_FIELD(sampling.min_seconds), "S",
             fmt::format("Keep taking timing samples of each case for this many seconds [{}]",
                         usual.min_seconds))
          .requiring(
              [](Run run) {
                return std::isfinite(run.sampling.min_seconds) && run.sampling.min_seconds >= 0;
              },
              "must be a number of seconds, 0 or more"),
      option("samples", SPBENCH_OPTION_FIELD(sampling.samples), "N",
             "Take exactly this many timing samples of each case, instead of using --min-time")
          .requiring([](Run run) { return run.sampling.samples.value_or(1) >= 1; },
                     "must be at least 1"),
      option(
          "warmup", SPBENCH_OPTION_FIELD(sampling.warmup_calls), "N",
          fmt::format("Call each kernel this many times before timing it [{}]", usual.warmup_calls))
          .requiring([](Run run) { return run.sampling.warmup_calls >= 0; }, "cannot be negative"),
      option("rounds", SPBENCH_OPTION_FIELD(rounds), "N",
             "Run all the cases N times, in shuffled order, and combine each case's samples [1]")
          .requiring([](Run run) { return run.rounds >= 1; }, "must be at least 1"),
      flag_option("cold", SPBENCH_OPTION_FIELD(sampling.cold),
                  "Evict the data from the CPU's caches before each sample")
          .naming_cases(),
      option("timeout", SPBENCH_OPTION_FIELD(timeout_seconds), "S",
             "Fail a case that takes longer than S seconds, and go on to the next [no limit]")
          .requiring([](Run run) { return run.timeout_seconds.value_or(1) > 0; },
                     "must be a number of seconds, above 0"),
      flag_option("steps", SPBENCH_OPTION_FIELD(steps),
                  "Give each step of a decomposition a record of its own too"),
      flag_option("counters", SPBENCH_OPTION_FIELD(counters),
                  "Also count cycles, instructions, cache misses and branch misses")};
}

Options compiler_options() {
  return {option("cxx", SPBENCH_OPTION_FIELD(compiler.path), "PATH",
                 "The compiler for the kernels [$CXX, else c++]"),
          option("cxxflags", SPBENCH_OPTION_FIELD(compiler.flags), "TEXT",
                 "Extra compiler flags for the kernels, added after the default flags")};
}

Options cache_options() {
  return {flag_option("no-cache", SPBENCH_OPTION_FIELD(compiler.use_cache),
                      "Compile every kernel again, instead of loading it from the kernel cache")
              .parsed_by([](RunOptions& run, Text /*none*/) { run.compiler.use_cache = false; })};
}

void add_plugin(RunOptions& run, Text argument) {
  const std::size_t equals = argument.find('=');
  std::error_code ignored;
  if (equals == std::string::npos || std::filesystem::exists(argument, ignored))
    return run.plugins.push_back({"", argument});
  run.plugins.push_back({argument.substr(0, equals), argument.substr(equals + 1)});
}

Options plugin_options() {
  const auto spell = [](Run run) {
    Option::Words words;
    for (const PluginOptions& plugin : run.plugins)
      words.push_back(plugin.name + '=' + plugin.path);
    return words;
  };
  return {Option{"plugin", Option::Takes::repeats, "[NAME=]FILE",
                 "Also time your own kernel, given as C, C++, Python or a shared library. "
                 "'spbench source --starter' prints one to start from",
                 add_plugin, spell}
              .naming_input_file(),
          option("plugin-flags", SPBENCH_OPTION_FIELD(plugin_flags), "TEXT",
                 "Extra flags for compiling the plugin, such as -I, -L and -l")
              .requiring([](Run run) { return run.plugin_flags.empty() || !run.plugins.empty(); },
                         "needs a --plugin"),
          plugin_parameter_option(), rival_option(),
          option("python", SPBENCH_OPTION_FIELD(python), "PATH",
                 "The interpreter for kernels in Python and for rivals, which needs "
                 "NumPy [$SPBENCH_PYTHON, else python3]")};
}

Options batch_options() {
  return {flag_option("mpi", SPBENCH_OPTION_FIELD(mpi),
                      "Split each tensor among the MPI processes (ranks) that mpirun starts")};
}

Options output_options() {
  return {option("baseline", SPBENCH_OPTION_FIELD(baseline), "VARIANT", baseline_help())
              .parsed_by([](RunOptions& run, Text name) { run.baseline = without_format(name); })
              .suggesting(as_words(variant_names(registered_kernels()))),
          label_option(),
          option("write-result", SPBENCH_OPTION_FIELD(result_file), "FILE",
                 "Save the result that the first case computes as .tns, .npy or .npz. "
                 "For cp and cp-apr it is a ktensor text file, and for tucker an .npz")};
}

const std::map<OptionGroup, Options>& option_groups() {
  using enum OptionGroup;
  static const std::map<OptionGroup, Options> groups{
      {files, file_options()},     {input, input_options()},         {cases, case_options()},
      {formats, format_options()}, {measuring, measuring_options()}, {compiler, compiler_options()},
      {cache, cache_options()},    {plugins, plugin_options()},      {batch, batch_options()},
      {output, output_options()}};
  return groups;
}

}  // namespace

const std::vector<Option>& options_in(OptionGroup group) { return option_groups().at(group); }

const std::vector<Option>& all_run_options() {
  static const Options all = [] {
    Options joined;
    for (const auto& [group, options] : option_groups())
      joined.insert(joined.end(), options.begin(), options.end());
    return joined;
  }();
  return all;
}

const Option* find_run_option(const std::string& name) {
  const auto found = std::ranges::find(all_run_options(), name, &Option::name);
  return found == all_run_options().end() ? nullptr : &*found;
}

bool is_built_in_key(const std::string& key) {
  return key == ranks_key || find_run_option(key) != nullptr;
}

SpeltOptions spell_options(const RunOptions& options) {
  SpeltOptions spelt;
  for (const Option& one : all_run_options()) {
    if (!one.is_given(options)) continue;
    for (const std::string& word : one.spell(options)) spelt.emplace_back(one.name, word);
  }
  return spelt;
}

RunOptions parse_options(const SpeltOptions& spelt) {
  RunOptions options;
  for (const auto& [name, word] : spelt) {
    const Option* one = find_run_option(name);
    if (one == nullptr) throw InputError("there is no option " + excerpt(name));
    one->set(options, word);
  }
  return options;
}

LoadSettings load_settings(const RunOptions& options) {
  return {options.read, options.flatten, options.each_column_mode, options.seed, options.mpi};
}

std::vector<std::string> side_inputs(const RunOptions& options) {
  std::vector<std::string> files{options.operand_file, options.with};
  std::erase(files, "");
  return files;
}

int parse_thread_count(const std::string& count) {
  return count == "max" ? Topology::current().most_threads() : parse_number<int>(count);
}

void add_sizes(const std::string& item, std::vector<std::uint64_t>& dims) {
  std::istringstream sizes(item + 'x');
  for (std::string size; std::getline(sizes, size, 'x');) {
    dims.push_back(parse_number<Index>(size));
    if (dims.back() > largest_index) throw InputError(excerpt(size) + " is 2^63 or more");
  }
}

std::string modes_text(const std::vector<int>& modes) {
  return fmt::format("{}", fmt::join(std::set(modes.begin(), modes.end()), ","));
}

}  // namespace spbench
