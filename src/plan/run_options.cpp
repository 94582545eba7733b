#include "plan/run_options.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "backends/kernels.hpp"
#include "io/file_names.hpp"
#include "io/numbers.hpp"
#include "ops/registry.hpp"
#include "plan/keyed_options.hpp"
#include "results/emitter.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

using Text = const std::string&;
using Run = const RunOptions&;
using Options = std::vector<Option>;

constexpr int most_threads = 4096;

Option repeatable(Option one) {
  one.takes = Option::Takes::repeats;
  return one;
}

Option::Words as_words(const std::vector<std::string_view>& names) {
  return {names.begin(), names.end()};
}

Options file_options() {
  return {repeatable(option("tns", SPBENCH_OPTION_FIELD(inputs), "FILE",
                            "Tensor files; - is stdin; frostt:NAME is fetched, and "
                            "synthetic:NAME:SCALE generated"))
              .naming_input_file()};
}

Option column_modes_option() {
  const auto add = [](RunOptions& run, Text mode) {
    if (mode != "each") run.flatten.column_modes.push_back(parse_number<int>(mode));
    run.each_column_mode = run.each_column_mode || mode == "each";
    if (run.each_column_mode && !run.flatten.column_modes.empty())
      throw InputError("give either each or a list of modes");
  };
  const auto spell = [](Run run) {
    return run.each_column_mode ? Option::Words{"each"}
                                : option_values::spell(run.flatten.column_modes);
  };
  return Option{"col-modes", Option::Takes::list,
                "LIST",      "The modes that form the column, or each to try all [the last]",
                add,         spell}
      .naming_cases([](Run run) {
        return run.each_column_mode ? "each" : modes_text(run.flatten.column_modes);
      });
}

Options input_options() {
  return {option("modes", SPBENCH_OPTION_FIELD(flatten.modes), "LIST",
                 "Keep these modes, and merge the entries that then coincide [all]")
              .naming_cases([](Run run) { return modes_text(run.flatten.modes); }),
          column_modes_option(),
          flag_option("transpose-a", SPBENCH_OPTION_FIELD(flatten.transpose),
                      "Take the conjugate transpose of the flattened matrix")
              .naming_cases(),
          choice_option("compact", SPBENCH_OPTION_FIELD(flatten.compaction),
                        "Drop empty rows and columns; auto if they outnumber the entries")
              .naming_cases(),
          choice_option("values", SPBENCH_OPTION_FIELD(flatten.values),
                        "Replace the values, to study the pattern alone")
              .naming_cases(),
          choice_option("duplicates", SPBENCH_OPTION_FIELD(flatten.duplicates),
                        "What to make of entries that coincide")
              .naming_cases(),
          choice_option("dialect", SPBENCH_OPTION_FIELD(read.dialect), "The file's dialect")
              .naming_cases(),
          option("base", SPBENCH_OPTION_FIELD(read.base), "0|1",
                 "The first index [1, or 0 if the file has a 0]")
              .parsed_by([](RunOptions& run, Text base) {
                if (base != "0" && base != "1")
                  throw InputError(excerpt(base) + " is neither 0 nor 1");
                run.read.base = base == "1" ? 1 : 0;
              })
              .naming_cases(),
          option("dims", SPBENCH_OPTION_FIELD(read.dims), "LIST",
                 "The sizes of the modes [declared, or the largest indices]")
              .parsed_by([](RunOptions& run, Text item) { add_sizes(item, run.read.dims); })
              .naming_cases([](Run run) { return shape_text(run.read.dims); }),
          option("seed", SPBENCH_OPTION_FIELD(seed), "N",
                 fmt::format("Seeds all that is random [{}]", RunOptions().seed))
              .naming_cases(),
          option("memory-limit", SPBENCH_OPTION_FIELD(memory_limit), "SIZE",
                 "Refuse what needs more, such as 512M or 8G [what the process may use]")
              .parsed_by([](RunOptions& run, Text size) { run.memory_limit = parse_size(size); })};
}

Option operations_option() {
  Option::Words names;
  for (const Operation* op : all_operations()) names.emplace_back(op->name);
  std::string other_names;
  for (const Operation* op : all_operations()) {
    if (!op->other_name.empty()) other_names += fmt::format("; {} is {}", op->other_name, op->name);
  }
  const auto spell = [](Run run) {
    Option::Words words;
    for (const Op id : run.ops) words.emplace_back(find_operation(id).name);
    return words;
  };
  return Option{"op",
                Option::Takes::list,
                "LIST",
                fmt::format("{}{} [spmv; spmm if --k is given; mttkrp if --rank is]",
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
      (format.keeps_modes ? usual_for_tensors : usual).push_back(format.name);
  }
  return option("format", SPBENCH_OPTION_FIELD(formats), "LIST",
                fmt::format("{} or all [{}; for {}, {}]", fmt::join(format_names(), ", "),
                            fmt::join(usual, ","), list_operations(&Operation::keeps_modes),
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
          fmt::format("{} or all [each format's usual one, the plugins, and without --format the "
                      "libraries]",
                      fmt::join(variants, ", ")))
          .suggesting(as_words(variants)),
      option("threads", SPBENCH_OPTION_FIELD(threads), "LIST",
             "Thread counts; max is every physical core [1, 2, 4 ... max]")
          .parsed_by([](RunOptions& run, Text n) { run.threads.push_back(parse_thread_count(n)); })
          .requiring(
              [](Run run) {
                return std::ranges::all_of(run.threads,
                                           [](int n) { return n >= 1 && n <= most_threads; });
              },
              fmt::format("takes counts from 1 to {}", most_threads)),
      option("k", SPBENCH_OPTION_FIELD(ks), "LIST",
             fmt::format("Columns of the dense operand, for {} [{}]",
                         list_operations(&Operation::has_width), default_k))
          .requiring([](Run run) { return are_widths(run.ks); }, width_rule)
          .naming_cases(),
      option("rank", SPBENCH_OPTION_FIELD(ranks), "LIST", "Another name for --k")
          .requiring([](Run run) { return are_widths(run.ranks); }, width_rule),
      choices_option("dtype", SPBENCH_OPTION_FIELD(dtypes), usual_dtype_help).naming_cases(),
      choices_option("reorder", SPBENCH_OPTION_FIELD(reorderings), "[none]").naming_cases(),
      choices_option("device", SPBENCH_OPTION_FIELD(devices), "[cpu]").naming_cases(),
      choice_option("index", SPBENCH_OPTION_FIELD(index_width),
                    "Index width of the standard formats")
          .naming_cases(),
      choice_option("layout", SPBENCH_OPTION_FIELD(layout), "Storage order of the dense matrices")
          .naming_cases(),
      flag_option("transpose-b", SPBENCH_OPTION_FIELD(transpose_operand),
                  "Store the operand as its conjugate transpose, k x n")
          .naming_cases()};
  for (const Operation* op : all_operations())
    options.insert(options.end(), op->options.begin(), op->options.end());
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
    for (const Parameter& parameter : format.parameters)
      options.push_back(parameter_option(parameter));
  }
  options.push_back(
      option("padding-limit", SPBENCH_OPTION_FIELD(padding_limit), "N",
             fmt::format("Skip a padded format that stores more values for each entry [{}]",
                         RunOptions().padding_limit))
          .requiring([](Run run) { return run.padding_limit >= 1; }, "must be 1 or more"));
  return options;
}

Options measuring_options() {
  const SamplingOptions usual;
  return {
      choice_option("fill", SPBENCH_OPTION_FIELD(fill),
                    "The dense operand: random, all ones, index plus column, or random at 7% or "
                    "0.5% of positions")
          .naming_cases(),
      option("x", SPBENCH_OPTION_FIELD(operand_file), "FILE",
             "Read the dense operand from a file, or the factors from a ktensor")
          .excluding("fill")
          .naming_input_file()
          .naming_cases([](Run run) { return tensor_name(run.operand_file); }),
      choice_option("bind", SPBENCH_OPTION_FIELD(binding), "Where threads are pinned")
          .naming_cases(),
      option("min-time", SPBENCH_OPTION_FIELD(sampling.min_seconds), "S",
             fmt::format("Sample each case for this many seconds [{}]", usual.min_seconds))
          .requiring(
              [](Run run) {
                return std::isfinite(run.sampling.min_seconds) && run.sampling.min_seconds >= 0;
              },
              "must be a number of seconds, 0 or more"),
      option("samples", SPBENCH_OPTION_FIELD(sampling.samples), "N",
             "Take exactly this many samples instead")
          .requiring([](Run run) { return run.sampling.samples.value_or(1) >= 1; },
                     "must be at least 1"),
      option("warmup", SPBENCH_OPTION_FIELD(sampling.warmup_calls), "N",
             fmt::format("Untimed calls first [{}]", usual.warmup_calls))
          .requiring([](Run run) { return run.sampling.warmup_calls >= 0; }, "cannot be negative"),
      option("rounds", SPBENCH_OPTION_FIELD(rounds), "N",
             "Repeat the sweep in shuffled order, and pool each case's samples [1]")
          .requiring([](Run run) { return run.rounds >= 1; }, "must be at least 1"),
      flag_option("cold", SPBENCH_OPTION_FIELD(sampling.cold),
                  "Evict the caches before each sample")
          .naming_cases(),
      option("timeout", SPBENCH_OPTION_FIELD(timeout_seconds), "S",
             "Fail a case that takes more seconds, and go on with the next [no limit]")
          .requiring([](Run run) { return run.timeout_seconds.value_or(1) > 0; },
                     "must be a number of seconds, above 0"),
      flag_option("counters", SPBENCH_OPTION_FIELD(counters),
                  "Also count cycles, instructions, cache misses and branch misses")};
}

Options compiler_options() {
  return {option("cxx", SPBENCH_OPTION_FIELD(compiler.path), "PATH",
                 "The compiler for the kernels [$CXX, else c++]"),
          option("cxxflags", SPBENCH_OPTION_FIELD(compiler.flags), "TEXT",
                 "Flags to follow the default ones")};
}

Options cache_options() {
  return {flag_option("no-cache", SPBENCH_OPTION_FIELD(compiler.use_cache),
                      "Compile every kernel afresh")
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
  return {
      Option{"plugin", Option::Takes::repeats, "[NAME=]FILE",
             "Your kernel, as source or a shared library; see source --starter", add_plugin, spell}
          .naming_input_file(),
      option("plugin-flags", SPBENCH_OPTION_FIELD(plugin_flags), "TEXT",
             "More flags for compiling it, such as -I, -L and -l")
          .requiring([](Run run) { return run.plugin_flags.empty() || !run.plugins.empty(); },
                     "needs a --plugin"),
      plugin_parameter_option()};
}

Options batch_options() {
  return {
      flag_option("mpi", SPBENCH_OPTION_FIELD(mpi), "Spread each tensor over the ranks of mpirun")};
}

Options output_options() {
  return {option("baseline", SPBENCH_OPTION_FIELD(baseline), "VARIANT", baseline_help()),
          label_option(),
          option("write-result", SPBENCH_OPTION_FIELD(result_file), "FILE",
                 "Write the first case's result as .tns, .npy or .npz, or for cp as a ktensor")};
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
