#include "spbench/run.hpp"

#include <unistd.h>

#include <filesystem>
#include <iterator>
#include <list>

#include "base/system/file_lock.hpp"
#include "base/system/processes.hpp"
#include "bench/plan/sweep.hpp"
#include "bench/plan/validate.hpp"
#include "bench/run/dry_run.hpp"
#include "bench/run/in_process.hpp"
#include "bench/run/supervisor.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/resumed_output.hpp"
#include "cli/run_config.hpp"
#include "cli/run_reporter.hpp"
#include "data/io/bytes/file_names.hpp"
#include "kernels/backends/plugin/user_plugin.hpp"
#include "results/labels.hpp"

namespace spbench::cli {
namespace {

/// mpirun poses as a terminal, wherever its own output goes.
bool prints_to_terminal(const RunCommand& run) {
  return run.output == "-" && !run.options.mpi && is_terminal(STDOUT_FILENO);
}

const EmitForm& choose_form(const RunCommand& run) {
  if (run.form != nullptr) return *run.form;
  if (const EmitForm* form = emit_form_for_file(run.output)) return *form;
  return *find_emit_form(prints_to_terminal(run) ? "table" : "csv");
}

/// The script varmatmul.py multiplied with level formats on one thread, and compiled them afresh.
void imitate_varmatmul(RunOptions& sweep) {
  for (const Operation* op : operations(sweep)) {
    if (op->id != Op::spmv && op->id != Op::spmm)
      throw InputError("--emit varmatmul has columns for spmv and spmm only");
  }
  const bool names_other_format =
      sweep.format_parameters.size() > sweep.format_parameters.count("levels");
  if (sweep.formats.empty() && sweep.variants.empty() && !names_other_format)
    sweep.formats = {"levels"};
  if (sweep.threads.empty()) sweep.threads = {1};
  sweep.compiler.use_cache = false;
}

void check_outputs(const RunCommand& run, const Batch& batch) {
  for (const RunOptions& sweep : batch.sweeps) refuse_overwriting_inputs(run.output, sweep);
  if (!run.config.empty()) refuse_overwriting(run.output, run.config);
  if (run.form == nullptr && emit_form_for_file(run.output) == nullptr) {
    refuse_named_format(run.output,
                        "save the records as .csv, .json or .jsonl, or a table as .txt or .md, or "
                        "choose a form with --emit; spbench report turns saved records into HTML, "
                        "LaTeX and figures");
  }
  if (compression_of(run.output) != Compression::none)
    throw InputError(run.output +
                     ": -o cannot compress the records; print them into a pipe instead");
  const std::string& result = run.options.result_file;
  if (result.empty()) return;
  if (!run.config.empty()) refuse_overwriting(result, run.config);
  if (form_of(result) != FileForm::frostt && !is_for_numpy(result)) {
    refuse_named_format(uncompressed_name(result),
                        "--write-result writes .tns, .npy or .npz, which spbench convert can turn "
                        "into other formats; for cp it writes a ktensor, so name that .txt");
  }
  const bool clashes = result == "-" ? run.output == "-" || would_overwrite(result, run.output)
                                     : would_overwrite(run.output, result);
  if (clashes)
    throw InputError(
        "--write-result and the records need different places; send the records to another file "
        "with -o");
}

/// With the records going to a file, someone at a terminal still wants to see who won. So does
/// anyone who asks for an explanation, which only a table has room for.
std::unique_ptr<Emitter> make_preview(const RunCommand& run, const EmitForm& form) {
  const bool is_watched = run.output != "-" && !run.quiet && is_terminal(STDERR_FILENO);
  if (!is_watched && (!run.emit.explains || form.can_explain)) return nullptr;
  EmitSettings settings = run.emit;
  settings.style = style_of(STDERR_FILENO);
  return find_emit_form("table")->make(settings);
}

std::vector<std::string> named_variants(const Batch& batch) {
  std::vector<std::string> named;
  for (const RunOptions& sweep : batch.sweeps) {
    named.insert(named.end(), sweep.variants.begin(), sweep.variants.end());
    std::ranges::transform(sweep.plugins, std::back_inserter(named), plugin_name);
    for (const RivalOptions& rival : sweep.rivals) {
      if (!rival.path.empty()) named.push_back(rival_name(rival));
    }
  }
  return named;
}

ExitCode run_dry(const RunCommand& run, const Batch& batch) {
  RunVerdict verdict(run.quiet);
  const std::vector<std::string> names = list_cases(batch, verdict);
  std::string text;
  for (const std::string& name : names) text += printable(name) + '\n';
  print(text);
  for (const std::string& path : {run.output, run.options.result_file}) {
    // Opening a pipe would wait for its reader. A file that is not published leaves no trace.
    std::error_code ignored;
    if (!path.empty() && !std::filesystem::is_other(path, ignored)) OutputFile(path).write("");
  }
  foresee_records(batch, verdict);
  const ExitCode code = verdict.conclude(named_variants(batch));
  if (code == ExitCode::done)
    verdict.on_note(counted(names.size(), "case", "cases") + " would run");
  return code;
}

/// Gives the batch its earlier records, and returns whether their file needs mending.
bool take_up(SavedResults saved, Batch& batch) {
  batch.earlier = std::move(saved.records);
  if (!saved.lacks_last_break || saved.is_torn) return saved.is_torn;
  // The last number may have lost digits, so that case runs again if this command names it.
  const Record last = batch.earlier.back();
  batch.earlier.pop_back();
  Observer silent;
  if (std::ranges::count(list_cases(batch, silent), last.name) == 0) batch.earlier.push_back(last);
  return true;
}

/// --write-result is of the first case, which a resumed run is past.
void spare_first_result(Batch& batch, Observer& observer) {
  std::string& path = batch.sweeps.front().result_file;
  if (path.empty() || std::ranges::count(batch.earlier, Status::ok, &Record::status) == 0) return;
  observer.on_warning(path + " is left as it is, since the first case is done already");
  path.clear();
}

/// Labels are no part of a case's name, so a new commit's label does not make a case run again.
void warn_of_other_labels(const Batch& batch, Observer& observer) {
  const std::optional<std::string> labels = spell_labels(batch.sweeps.front().labels);
  for (const Record& record : batch.earlier) {
    if (record.status != Status::ok || record.labels == labels) continue;
    return observer.on_warning(fmt::format(
        "the records that --resume keeps have other labels ({}); for a history, give each run an "
        "-o of its own",
        record.labels.value_or("none")));
  }
}

ExitCode execute(RunCommand run, Batch batch) {
  batch.shard = run.shard;
  const EmitForm& form = choose_form(run);
  if (form.name == "varmatmul") std::ranges::for_each(batch.sweeps, imitate_varmatmul);
  if (!processes_for(run.options.mpi).is_first()) {
    SilentReporter silent;
    if (!run.is_dry) run_in_process(batch, silent, &silent);
    return ExitCode::done;
  }
  check_outputs(run, batch);
  std::list<OutputClaim> claims;
  for (const std::string& path : {run.output, run.options.result_file}) {
    if (!run.is_dry && !path.empty()) claims.emplace_back(path);
  }
  const bool is_torn = run.resumes && take_up(read_to_resume(run.output, form), batch);
  if (run.is_dry) return run_dry(run, batch);

  run.emit.baseline = run.options.baseline;
  if (run.output == "-") run.emit.style = style_of(STDOUT_FILENO);
  run.emit.style.has_colour = run.emit.style.has_colour && prints_to_terminal(run);
  ResultOutput output(run.output, form.make(run.emit));
  output.take_over(batch.earlier);
  if (!run.resumes && holds_results(run.output, form)) output.wait_for_a_time();
  RunReporter reporter(run.quiet, output, make_preview(run, form), !form.has_reasons);
  spare_first_result(batch, reporter);
  warn_of_other_labels(batch, reporter);
  try {
    // A new worker could not rejoin the other processes.
    if (run.options.mpi || run.is_in_process) {
      reporter.expect_kernels_in_process();
      run_in_process(batch, reporter, &reporter);
    } else {
      run_supervised(batch, reporter);
    }
  } catch (...) {
    output.finish();
    throw;
  }
  const ExitCode code = reporter.conclude(named_variants(batch));
  // A shard without a case still leaves a document, and a torn one is mended.
  std::error_code ignored;
  if (!reporter.has_new_records() && code == ExitCode::done &&
      (is_torn || !std::filesystem::is_regular_file(run.output, ignored)))
    output.save_as_it_is();
  output.drop_earlier_failures();
  output.finish();
  if (output.is_waiting() && reporter.has_new_records())
    reporter.on_warning(run.output + " is left as it was, since no case was timed");
  return code;
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto run = std::make_shared<RunCommand>();
  add_run_options(command, *run);
  command.footer(
      "A format is a way to store the tensor, such as csr. A variant is one kernel for a format. "
      "A case is one thing to time: a tensor, an operation, a variant and a value of each other "
      "option.\n"
      R"(A LIST is comma-separated, as in --k 8,64. Defaults are in square brackets.

  spbench run --tns nips.tns
  spbench run --tns nips.tns.gz --k 8,64 --dtype f64,f32 -o results.csv
  spbench run --tns uber.tns --col-modes each --variant all --threads max
  spbench run --tns nips.tns --plugin mine.cpp --baseline mkl --rounds 5
  spbench run --config offline --resume -o offline.json
  mpirun -n 8 spbench run --mpi --tns patents.tns --format slim -o out.csv
  zcat big.tns.gz | spbench run --tns - --format slim --emit json)");
  return [run, &command](const std::string& command_line) {
    const Processes& processes = processes_for(run->options.mpi);
    ExitCode code = ExitCode::done;
    processes.together([&] {
      ConfiguredRun configured = run->config.empty() ? ConfiguredRun{*run, {{run->options}}}
                                                     : apply_config(run->config, command);
      configured.whole.emit.command_line = command_line;
      code = execute(std::move(configured.whole), std::move(configured.batch));
    });
    return processes.gather(code).front();
  };
}

}  // namespace spbench::cli
