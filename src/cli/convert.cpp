#include "cli/tools/convert.hpp"

#include <memory>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/table/bins.hpp"
#include "data/io/text/fields.hpp"

namespace spbench::cli {
namespace {

struct ConvertCommand {
  ConvertOptions options;
  TensorArguments input;
  bool quiet = false;
};

}  // namespace

Action define_convert(CLI::App& command) {
  const auto state = std::make_shared<ConvertCommand>();
  ConvertOptions& options = state->options;
  add_options(
      command, options,
      {option("IN", &ConvertOptions::input, "FILE",
              "The tensor file to read, or with --columns a CSV table; '-' is standard input")
           .required(),
       option(
           "OUT", &ConvertOptions::output, "FILE",
           fmt::format(
               "The file to write; '-' writes .tns text to standard output. The name must end in "
               "{}",
               writable_extensions()))
           .required(),
       choice_option(
           "header", &ConvertOptions::header,
           "Whether to start a .tns file with a header that gives its shape. 'auto' writes one "
           "only if the shape cannot be inferred from the entries")});
  add_options(
      command, options.table,
      {option("columns", &TableColumns::modes, "LIST",
              "Read IN as a CSV table, and turn each of these named columns into a mode. "
              "'when:day' groups a column's keys into bins, which may be: " +
                  std::string(bin_names))
           .parsed_by([](TableColumns& table, const std::string& name) {
             if (name.empty()) throw InputError("a name is empty");
             table.modes.emplace_back(trim_line(name));
           }),
       option("value", &TableColumns::value, "COLUMN",
              "With --columns: the column that holds the values. Rows with the same keys are "
              "added up [each row counts as 1]"),
       option("date-format", &TableColumns::date_formats, "FORMAT",
              "With --columns: how the dates are written, in strptime's notation, as in "
              "%d/%m/%Y. Repeat it if the columns differ [recognised from the dates]")
           .repeating()});
  add_quiet(command, state->quiet);
  state->input.add_reading(command);
  command.footer(R"(  spbench convert nips.tns.gz nips.bin
  spbench convert nips.tns nips2D.tns.zst --modes 1,2 --duplicates first
  spbench convert uber.tns uber.mtx --col-modes 3,4
  spbench convert sales.csv sales.tns --columns day,shop,item --value sold
  spbench convert rides.csv rides.tns \
      --columns when:day,when:hour,lat:0.001,lon:0.001)");
  return [state](const std::string& /*command_line*/) {
    Console console(state->quiet);
    state->options.load = state->input.start_loading();
    convert(state->options, console);
    return ExitCode::done;
  };
}

}  // namespace spbench::cli
