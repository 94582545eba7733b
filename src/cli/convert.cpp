#include "tools/convert.hpp"

#include <memory>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/shared_options.hpp"
#include "io/fields.hpp"
#include "io/file_names.hpp"
#include "io/table/bins.hpp"

namespace spbench::cli {
namespace {

struct ConvertCommand {
  ConvertOptions options;
  bool quiet = false;
};

}  // namespace

Action define_convert(CLI::App& command) {
  const auto state = std::make_shared<ConvertCommand>();
  ConvertOptions& options = state->options;
  options.input.inputs.resize(1);
  command
      .add_option("IN", options.input.inputs.front(),
                  "The tensor file to read, or with --columns a CSV table; '-' is standard input")
      ->type_name("FILE")
      ->required();
  command
      .add_option(
          "OUT", options.output,
          fmt::format(
              "The file to write; '-' writes .tns text to standard output. The name must end in\n"
              "{}",
              writable_extensions()))
      ->type_name("FILE")
      ->required();
  add_choice(command, "--header",
             "Whether to start a .tns file with a header that gives its shape. 'auto' writes one\n"
             "only if the shape cannot be inferred from the entries",
             options.header);
  add_list(command, "--columns",
           "Read IN as a CSV table, and turn each of these named columns into a mode.\n"
           "'when:day' groups a column's keys into bins, which may be:\n" +
               std::string(bin_names),
           [&options](const std::string& name) {
             if (name.empty()) throw InputError("a name is empty");
             options.table.modes.emplace_back(trim_line(name));
           });
  add_text(command, "--value", "COLUMN",
           "With --columns: the column that holds the values. Rows with the same keys are\n"
           "added up [each row counts as 1]",
           options.table.value);
  command
      .add_option("--date-format", options.table.date_formats,
                  "With --columns: how the dates are written, in strptime's notation, as in\n"
                  "%d/%m/%Y. Repeat it if the columns differ [recognised from the dates]")
      ->type_name("FORMAT")
      ->allow_extra_args(false);
  add_quiet(command, state->quiet);
  add_options(command, OptionGroup::input, options.input);
  command.footer(R"(Examples:
  spbench convert nips.tns.gz nips.bin
  spbench convert nips.tns nips2D.tns.zst --modes 1,2 --duplicates first
  spbench convert uber.tns uber.mtx --col-modes 3,4
  spbench convert sales.csv sales.tns --columns day,shop,item --value sold
  spbench convert rides.csv rides.tns --columns when:day,when:hour,lat:0.001,lon:0.001)");
  return [state](const std::string& /*command_line*/) {
    Console console(state->quiet);
    convert(state->options, console);
    return ExitCode::done;
  };
}

}  // namespace spbench::cli
