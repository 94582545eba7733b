#include "bench/plan/input_options.hpp"

#include "bench/plan/run_options.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

using Text = const std::string&;
using Run = const RunOptions&;

Option column_modes_option() {
  const auto add = [](RunOptions& run, Text mode) {
    if (mode != "each") run.flatten.column_modes.push_back(parse_number<int>(mode));
    run.each_column_mode = run.each_column_mode || mode == "each";
    if (run.each_column_mode && !run.flatten.column_modes.empty())
      throw InputError("give either 'each' or a list of modes");
  };
  const auto spell = [](Run run) {
    return run.each_column_mode ? Option::Words{"each"}
                                : option_values::spell(run.flatten.column_modes);
  };
  return Option{"col-modes",
                Option::Takes::list,
                "LIST",
                "The modes that become the matrix's columns; the other modes become its rows. "
                "'each' tries every mode in turn [the last mode]",
                add,
                spell}
      .naming_cases([](Run run) {
        return run.each_column_mode ? "each" : modes_text(run.flatten.column_modes);
      });
}

}  // namespace

std::vector<Option> file_options() {
  return {
      option("tns", SPBENCH_OPTION_FIELD(inputs), "FILE",
             "The tensor files to read; '-' is standard input. 'frostt:NAME' downloads a FROSTT "
             "tensor, and 'synthetic:NAME:SCALE' generates a model of one")
          .repeating()
          .naming_input_file()};
}

std::vector<Option> input_options() {
  return {
      option("modes", SPBENCH_OPTION_FIELD(flatten.modes), "LIST",
             "Keep only these modes (dimensions), counted from 1. Entries that then have the same "
             "coordinates are merged as --duplicates says [all modes]")
          .naming_cases([](Run run) { return modes_text(run.flatten.modes); }),
      column_modes_option(),
      flag_option("transpose-a", SPBENCH_OPTION_FIELD(flatten.transpose),
                  "Take the conjugate transpose of the flattened matrix")
          .naming_cases(),
      choice_option(
          "compact", SPBENCH_OPTION_FIELD(flatten.compaction),
          "Whether to drop the matrix's empty rows and columns. 'auto' drops them if there "
          "are more rows, or more columns, than entries")
          .naming_cases(),
      choice_option("values", SPBENCH_OPTION_FIELD(flatten.values),
                    "Use the file's values, replace them with ones or random numbers to study the "
                    "sparsity pattern alone, or replace each count x by log(1 + x)")
          .naming_cases(),
      choice_option("duplicates", SPBENCH_OPTION_FIELD(flatten.duplicates),
                    "What to do with entries that have the same coordinates: add them up, keep the "
                    "first or the last, or stop with an error")
          .naming_cases(),
      choice_option("dialect", SPBENCH_OPTION_FIELD(read.dialect),
                    "The format of the input file; 'auto' detects it")
          .naming_cases(),
      option("base", SPBENCH_OPTION_FIELD(read.base), "0|1",
             "Whether the file's indices start at 0 or at 1 [1, or 0 if any index is 0]")
          .parsed_by([](RunOptions& run, Text base) {
            if (base != "0" && base != "1") throw InputError(excerpt(base) + " is neither 0 nor 1");
            run.read.base = base == "1" ? 1 : 0;
          })
          .naming_cases(),
      option("dims", SPBENCH_OPTION_FIELD(read.dims), "LIST",
             "The size of each mode, as in 100,200,50 [the sizes in the file's header, or else "
             "the largest index in each mode]")
          .parsed_by([](RunOptions& run, Text item) { add_sizes(item, run.read.dims); })
          .naming_cases([](Run run) { return shape_text(run.read.dims); }),
      option("seed", SPBENCH_OPTION_FIELD(seed), "N",
             fmt::format("The seed for all random numbers [{}]", RunOptions().seed))
          .naming_cases(),
      option("memory-limit", SPBENCH_OPTION_FIELD(memory_limit), "SIZE",
             "Skip a case or refuse a tensor that needs more memory than this, as in 512M or 8G "
             "[the memory that the process may use]")
          .parsed_by([](RunOptions& run, Text size) { run.memory_limit = parse_size(size); })};
}

}  // namespace spbench
