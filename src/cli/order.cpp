#include <unistd.h>
#include "base/json_value.hpp"
#include "base/system/team.hpp"
#include "bench/plan/case_name.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "data/input/load.hpp"
#include "data/order/orderings.hpp"
#include "results/grid.hpp"
#include "results/ranking.hpp"

namespace spbench::order {

// The argument only selects the overload.
inline Choices<Triangle> choices(Triangle /*tag*/) {
  return {{"both", Triangle::both}, {"lower", Triangle::lower}};
}

}  // namespace spbench::order

namespace spbench::cli {
namespace {

using order::Ordering;

struct OrderCommand {
  TensorArguments input;
  order::OrderOptions options;
  bool as_json = false;
  bool quiet = false;
};

std::vector<Index> from_one(std::span<const Index> indices) {
  std::vector<Index> shifted(indices.begin(), indices.end());
  for (Index& index : shifted) ++index;
  return shifted;
}

/// An ordering a line, and printed as it is made, since a permutation can be long.
void print_json(const std::string& tensor, const std::vector<Ordering>& orderings, double wall_ms) {
  std::string text =
      fmt::format(R"({{"tensor": {}, "wall_ms": {}, "orderings": [)", json_text(tensor), wall_ms);
  for (const Ordering& ordering : orderings) {
    text += &ordering == &orderings.front() ? "\n" : ",\n";
    text += json_text({{"matrix", ordering.matrix + 1},
                       {"method", name_of(ordering.method)},
                       {"size", ordering.size},
                       {"order_ms", ordering.order_ms},
                       {"bandwidth_before", ordering.bandwidth_before},
                       {"bandwidth_after", ordering.bandwidth_after},
                       {"fill_before", ordering.fill_before},
                       {"fill_after", ordering.fill_after},
                       {"permutation", from_one(ordering.permutation)}});
    print(std::exchange(text, {}));
  }
  print(text + "\n]}\n");
}

void print_table(const std::vector<Ordering>& orderings) {
  constexpr auto left = Grid::Align::left;
  constexpr std::size_t most_shown = 8;
  Grid grid{{{"matrix"},
             {"method", left},
             {"size"},
             {"time (ms)"},
             {"bandwidth before"},
             {"bandwidth after"},
             {"fill before"},
             {"fill after"},
             {"permutation", left}},
            {}};
  bool is_cut = false;
  for (const Ordering& ordering : orderings) {
    const std::span all(ordering.permutation);
    const std::vector<Index> shown = from_one(all.first(std::min(all.size(), most_shown)));
    is_cut = is_cut || shown.size() < all.size();
    grid.rows.push_back(
        {{std::to_string(ordering.matrix + 1), std::string(name_of(ordering.method)),
          with_commas(ordering.size), rounded(ordering.order_ms),
          with_commas(ordering.bandwidth_before), with_commas(ordering.bandwidth_after),
          with_commas(ordering.fill_before), with_commas(ordering.fill_after),
          fmt::format("{}{}", fmt::join(shown, " "), shown.size() < all.size() ? " ..." : "")}});
  }
  const TextStyle style = style_of(STDOUT_FILENO);
  grid.key_columns = 2;
  print(grid.as_text(style));
  if (is_cut)
    print(fit_lines(
        "\nOnly the start of a long permutation is shown; --emit json prints all of it.\n",
        style.width));
}

ExitCode execute(OrderCommand command) {
  const std::vector<std::string>& files = command.input.checked_files();
  const LoadSettings input = command.input.start_loading();
  if (files.size() > 1 || input.each_column_mode)
    throw InputError("order takes one tensor and one flattening");
  if (command.options.is_batch && (!input.flatten.column_modes.empty() || input.flatten.transpose))
    throw InputError(
        "--batch takes modes 2 and 3 as the row and the column, so it cannot be used with "
        "--col-modes or --transpose-a");

  const std::string& path = files.front();
  command.options.compaction = input.flatten.compaction;
  if (const int threads = command.input.thread_count_or(0); threads > 0)
    command.options.threads = Team(threads, Binding::none).size();
  Console console(command.quiet);
  for_each_flattening(path, input, console, [&](const LoadedMatrix& loaded) {
    console.clear_progress();
    const Stopwatch time;
    const auto orderings =
        blaming(path, [&] { return order::find_orderings(loaded.matrix, command.options); });
    const double wall_ms = time.elapsed_ms();
    if (std::ranges::any_of(orderings,
                            [](const Ordering& one) { return one.permutation.size() < one.size; }))
      console.on_note(
          "empty indices are left out of the permutation; to keep them, pass '--compact never'");
    if (command.as_json) return print_json(label_inputs({path}).front(), orderings, wall_ms);
    print_table(orderings);
  });
  return ExitCode::done;
}

}  // namespace

Action define_order(CLI::App& command) {
  const auto state = std::make_shared<OrderCommand>();
  using order::OrderOptions;
  add_options(
      command, state->options,
      {option("method", &OrderOptions::methods, "LIST",
              "The orderings to compute: " + choice_names<Reorder>(", ") + " [amd]")
           .suggesting(split_words(choice_names<Reorder>(" "))),
       choice_option("triangle", &OrderOptions::triangle,
                     "Build the symmetric pattern to be ordered from both triangles of the matrix, "
                     "or from the lower one only"),
       flag_option(
           "batch", &OrderOptions::is_batch,
           "Treat a tensor with 3 modes as a stack of matrices, one for each index of mode 1, "
           "and order them in parallel")});
  state->input.add_thread_count(command, "The number of threads for --batch [every CPU]");
  add_emit_json(command, state->as_json);
  add_quiet(command, state->quiet);
  state->input.add_files(command);
  state->input.add_reading(command);
  command.footer(R"(  spbench order --tns mesh.mtx --method amd,rcm,degree
  spbench order --tns stack.tns --batch --triangle lower --emit json)");
  return [state](const std::string& /*command_line*/) { return execute(*state); };
}

}  // namespace spbench::cli
