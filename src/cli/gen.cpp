#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "data/generate/fills.hpp"
#include "data/generate/frostt_model.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench::cli {
namespace {

struct GenCommand {
  std::vector<Index> sizes;
  TensorFill fill = TensorFill::dense;
  std::string like;
  double scale = 1;
  std::optional<Index> count;
  Index seed = default_seed;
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
  add_options(
      command, *gen,
      {option("dims", &GenCommand::sizes, "LIST", "The size of each mode, as in 1000,1000,50")
           .parsed_by([](GenCommand& own, const std::string& item) { add_sizes(item, own.sizes); }),
       choice_option(
           "fill", &GenCommand::fill,
           "Which positions get an entry. 'u' is every position with the value 1, 'd' is every "
           "position with random values, and 'r' is 'd' in shuffled order. 's' is a random 7% of "
           "the indices in each mode, and 'h' is 0.5%. For a matrix only, 'v' fills 1% of the "
           "columns, 'l' fills 1% of the rows, 'f' is symmetric with the diagonals 0, +-1 and +-3, "
           "and 'b' is 'f' with a 4 x 4 block for each entry"),
       option(
           "like", &GenCommand::like, "NAME",
           "Generate a synthetic model of this FROSTT tensor, instead of using --dims and --fill")
           .excluding("dims")
           .excluding("fill"),
       option("nnz", &GenCommand::count, "N", "Generate exactly this many entries"),
       option("scale", &GenCommand::scale, "X",
              "With --like: generate X times as many entries as the real tensor has [1]")
           .excluding("nnz"),
       option("seed", &GenCommand::seed, "N",
              fmt::format("The seed for all random numbers [{}]", gen->seed)),
       output_option(
           &GenCommand::output,
           "The file to write. Its extension chooses the format and any compression, as in "
           "a.mtx.gz [.tns text on standard output]")});
  command.get_option("--scale")->needs("--like");
  add_quiet(command, gen->quiet);
  command.footer(R"(  spbench gen --dims 1000,1000,1000 --fill s -o sparse.tns
  spbench gen --dims 100000,100000 --nnz 5000000 -o random.mtx.gz
  spbench gen --like nips --scale 0.1 | spbench run --tns -)");
  return [gen](const std::string& /*command_line*/) { return execute(*gen); };
}

}  // namespace spbench::cli
