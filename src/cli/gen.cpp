#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/shared_options.hpp"
#include "generate/fills.hpp"
#include "generate/frostt_model.hpp"
#include "tensor/flatten.hpp"

namespace spbench::cli {
namespace {

struct GenCommand {
  std::vector<Index> sizes;
  TensorFill fill = TensorFill::dense;
  std::string like;
  double scale = 1;
  std::optional<Index> count;
  Index seed = RunOptions().seed;
  std::string output = "-";
  bool quiet = false;
};

EntryView choose_tensor(const GenCommand& gen, Console& console) {
  if (gen.like.empty()) {
    if (gen.sizes.empty()) throw InputError("give --dims, as in --dims 1000,1000, or --like nips");
    return filled_tensor(gen.sizes, gen.fill, gen.count, gen.seed);
  }
  const CatalogueEntry& tensor = find_in_catalogue(gen.like);

  EntryView view = model_of(tensor, gen.count.value_or(scaled_count(tensor, gen.scale)), gen.seed);
  if (tensor.model.matmul.empty()) {
    console.on_note(fmt::format("this is a synthetic model of {}, not FROSTT's data", tensor.name));
  }
  return view;
}

ExitCode execute(const GenCommand& gen) {
  Console console(gen.quiet);
  if (!form_of(gen.output))
    refuse_named_format(uncompressed_name(gen.output), "end the name in " + writable_extensions());
  const FileForm form = form_of(gen.output).value_or(FileForm::frostt);
  EntryView view = choose_tensor(gen, console);
  if (form == FileForm::matrix_market && view.sizes.size() != 2) {
    throw InputError(fmt::format("{}: .mtx holds a matrix, and this is {}; .ttx takes any order",
                                 gen.output, shape_text(view.sizes)));
  }
  require_disk_space(view, gen.output);
  ByteSink sink(gen.output);
  console.on_note(fmt::format("writing {}, {}", shape_text(view.sizes),
                              counted(view.count, "entry", "entries")));
  if (form == FileForm::npz) {
    const Matrix sorted = flatten(gather_tensor(view.sizes, false, view.count, view.read), {});
    write_tensor(entries_of(sorted), form, sink);
  } else {
    write_tensor(view, form, sink);
  }
  sink.finish();
  return ExitCode::done;
}

}  // namespace

Action define_gen(CLI::App& command) {
  const auto gen = std::make_shared<GenCommand>();
  using Text = const std::string&;
  CLI::Option* dims = add_list(command, "--dims", "The sizes of the modes",
                               [gen](const std::string& item) { add_sizes(item, gen->sizes); });
  CLI::Option* fill = add_choice(command, "--fill", "The pattern; see below", gen->fill);
  CLI::Option* like =
      add_text(command, "--like", "NAME", "Model a FROSTT tensor instead", gen->like)
          ->excludes(dims, fill);
  CLI::Option* count = add_value(command, "--nnz", "N", "Exactly this many entries",
                                 [gen](Text number) { gen->count = parse_number<Index>(number); });
  add_value(command, "--scale", "X", "With --like, multiplies the entries [1]",
            [gen](Text factor) { gen->scale = parse_number<double>(factor); })
      ->needs(like)
      ->excludes(count);
  add_value(command, "--seed", "N", fmt::format("Seeds all that is random [{}]", gen->seed),
            [gen](const std::string& seed) { gen->seed = parse_number<Index>(seed); });
  add_text(command, "-o,--output", "FILE", "In the form that its extensions name [.tns on stdout]",
           gen->output);
  add_quiet(command, gen->quiet);
  command.footer(R"(Fills:
  u  full, all ones          s  7% of the indices of every level
  d  full, random            h  0.5% of them
  r  as d, shuffled
and for a matrix:
  v  1% of the columns full  f  symmetric, on the diagonals 0, +-1, +-3
  l  1% of the rows full     b  as f, in 4 x 4 blocks

Examples:
  spbench gen --dims 1000,1000,1000 --fill s -o sparse.tns
  spbench gen --dims 100000,100000 --nnz 5000000 -o random.mtx.gz
  spbench gen --like nips --scale 0.1 | spbench run --tns -)");
  return [gen](Text /*command_line*/) { return execute(*gen); };
}

}  // namespace spbench::cli
