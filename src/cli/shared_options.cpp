#include "cli/shared_options.hpp"

#include <sstream>

#include "cli/arguments.hpp"
#include "io/numbers.hpp"
#include "plan/sweep.hpp"
#include "results/emitter.hpp"

namespace spbench::cli {
namespace {

using Text = const std::string&;

/// Takes the record's spelling, 3x2x3, as well as a list.
void add_sizes(Text item, std::vector<std::uint64_t>& dims) {
  std::istringstream sizes(item + 'x');
  for (std::string size; std::getline(sizes, size, 'x');) {
    dims.push_back(parse_number<Index>(size));
    if (dims.back() > largest_index) throw InputError(excerpt(size) + " is 2^63 or more");
  }
}

void add_format(Text name, std::vector<std::string>& formats) {
  if (find_emit_form(name) != nullptr) {
    throw InputError(fmt::format("this picks the storage format ({}); for {} output, use --emit {}",
                                 fmt::join(format_names(), ", "), name, name));
  }
  formats.push_back(name);
}

std::string default_formats() {
  std::vector<std::string_view> names;
  for (const Format& format : all_formats()) {
    if (format.in_default_sweep) names.push_back(format.name);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

template <class Names>
void suggest_names(CLI::App& command, Text option, const Names& names) {
  suggest(command.get_option(option), {names.begin(), names.end()});
}

void add_format_options(CLI::App& command, RunOptions& options) {
  command.option_defaults()->group("Formats");
  for (const Format& format : all_formats()) {
    for (const Parameter& parameter : format.parameters) {
      add_list(command, fmt::format("--{}", parameter.name), parameter.help, [&](Text value) {
        // Now, so that an error names the option.
        parameter.normalize(value);
        options.format_parameters[std::string(parameter.name)].push_back(value);
      });
    }
  }
  add_value(command, "--padding-limit", "N",
            fmt::format("Skip a padded format that stores more values for each entry [{}]",
                        options.padding_limit),
            [&](Text limit) { options.padding_limit = parse_number<double>(limit); });
}

}  // namespace

int parse_thread_count(Text count) {
  return count == "max" ? Topology::current().core_count() : parse_number<int>(count);
}

void add_tensor_files(CLI::App& command, RunOptions& options) {
  const auto add = [&options](const std::vector<std::string>& paths) {
    options.inputs.insert(options.inputs.end(), paths.begin(), paths.end());
  };
  using Paths = std::vector<std::string>;
  command
      .add_option_function<Paths>(
          "--tns", add,
          "Tensor files; - is stdin; frostt:NAME is fetched, and synthetic:NAME:SCALE generated")
      ->type_name("FILE")
      ->group("Input");
  command.add_option_function<Paths>("files", add, "The same as --tns")->type_name("FILE");
}

void add_input_options(CLI::App& command, RunOptions& options) {
  command.option_defaults()->group("Input");
  FlattenOptions& flatten = options.flatten;
  add_list(command, "--modes", "Keep these modes, and merge the entries that then coincide [all]",
           [&](Text mode) { flatten.modes.push_back(parse_number<int>(mode)); });
  add_list(command, "--col-modes", "The modes that form the column, or each to try all [the last]",
           [&](Text mode) {
             if (mode != "each") flatten.column_modes.push_back(parse_number<int>(mode));
             options.each_column_mode = options.each_column_mode || mode == "each";
             if (options.each_column_mode && !flatten.column_modes.empty()) {
               throw InputError("give either each or a list of modes");
             }
           });
  command.add_flag("--transpose-a", flatten.transpose,
                   "Take the conjugate transpose of the flattened matrix");
  add_choice(command, "--compact",
             "Drop empty rows and columns; auto if they outnumber the entries", flatten.compaction);
  add_choice(command, "--values", "Replace the values, to study the pattern alone", flatten.values);
  add_choice(command, "--duplicates", "What to make of entries that coincide", flatten.duplicates);
  add_choice(command, "--dialect", "The file's dialect", options.read.dialect);
  add_value(command, "--base", "0|1", "The first index [1, or 0 if the file has a 0]",
            [&](Text base) {
              if (base != "0" && base != "1")
                throw InputError(excerpt(base) + " is neither 0 nor 1");
              options.read.base = base == "1" ? 1 : 0;
            });
  add_dims(command, "The sizes of the modes [declared, or the largest indices]", options.read.dims);
  add_seed(command, options.seed);
  add_value(command, "--memory-limit", "SIZE",
            "Refuse what needs more, such as 512M or 8G [what the process may use]",
            [&](Text size) { options.memory_limit = parse_size(size); });
}

void add_case_options(CLI::App& command, RunOptions& options) {
  command.option_defaults()->group("Cases");
  add_list(command, "--op", choice_names<Op>(", ") + " [spmv; spmm if --k is given]",
           [&](Text op) { options.ops.push_back(parse_choice<Op>(op)); });
  add_list(command, "--format",
           fmt::format("{} or all [{}]", fmt::join(format_names(), ", "), default_formats()),
           [&](Text name) { add_format(name, options.formats); });
  add_list(
      command, "--variant",
      fmt::format(
          "{} or all [each format's usual one, the plugins, and without --format the libraries]",
          fmt::join(variant_names(registered_kernels()), ", ")),
      [&](Text name) { options.variants.push_back(name); });
  add_list(command, "--threads", "Thread counts; max is every physical core [1, 2, 4 ... max]",
           [&](Text count) { options.threads.push_back(parse_thread_count(count)); });
  add_list(command, "--k",
           fmt::format("Dense columns for spmm, and features for gcn [{}]", default_k),
           [&](Text k) { options.ks.push_back(parse_number<Index>(k)); });
  add_list(command, "--dtype", fmt::format("{} {}", choice_names<Dtype>(", "), usual_dtype_help),
           [&](Text dtype) { options.dtypes.push_back(parse_choice<Dtype>(dtype)); });
  add_list(command, "--reorder", choice_names<Reorder>(", ") + " [none]",
           [&](Text name) { options.reorderings.push_back(parse_choice<Reorder>(name)); });
  add_list(command, "--device", choice_names<Device>(", ") + " [cpu]",
           [&](Text name) { options.devices.push_back(parse_choice<Device>(name)); });
  add_choice(command, "--broadcast",
             "For mul: a full operand, one row for all rows, or one column for all columns",
             options.broadcast);
  add_value(command, "--vertices", "N", "For gcn: run on a random sample of the vertices [all]",
            [&](Text count) { options.vertices = parse_number<Index>(count); });
  add_choice(command, "--index", "Index width of the standard formats", options.index_width);
  add_choice(command, "--layout", "Storage order of the dense matrices", options.layout);
  command.add_flag("--transpose-b", options.transpose_operand,
                   "Store the operand as its conjugate transpose, k x n");
  add_format_options(command, options);
  suggest_names(command, "--op", split_words(choice_names<Op>(" ")));
  suggest_names(command, "--dtype", split_words(choice_names<Dtype>(" ")));
  suggest_names(command, "--reorder", split_words(choice_names<Reorder>(" ")));
  suggest_names(command, "--device", split_words(choice_names<Device>(" ")));
  suggest_names(command, "--format", format_names());
  suggest_names(command, "--variant", variant_names(registered_kernels()));
}

void add_compiler_options(CLI::App& command, CompilerOptions& options) {
  command.option_defaults()->group("Compiler");
  add_text(command, "--cxx", "PATH", "The compiler for the kernels [$CXX, else c++]", options.path);
  add_text(command, "--cxxflags", "TEXT", "Flags to follow the default ones", options.flags);
}

CLI::Option* add_dims(CLI::App& command, Text help, std::vector<std::uint64_t>& dims) {
  return add_list(command, "--dims", help, [&](Text item) { add_sizes(item, dims); });
}

void add_seed(CLI::App& command, std::uint64_t& seed) {
  add_value(command, "--seed", "N", fmt::format("Seeds all that is random [{}]", seed),
            [&](Text number) { seed = parse_number<std::uint64_t>(number); });
}

void add_quiet(CLI::App& command, bool& quiet) {
  command.add_flag("-q,--quiet", quiet, "No notes and no progress; warnings and errors stay");
}

}  // namespace spbench::cli
