#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/system/output_file.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "data/io/bytes/file_names.hpp"
#include "report/compose.hpp"
#include "report/figure_files.hpp"
#include "report/html.hpp"
#include "report/latex.hpp"
#include "report/markdown.hpp"
#include "results/ranking.hpp"

namespace spbench::report {

enum class Form { html, markdown, latex };

inline Choices<Form> choices(Form /*tag*/) {
  return {{"html", Form::html}, {"markdown", Form::markdown}, {"latex", Form::latex}};
}

}  // namespace spbench::report

namespace spbench::cli {
namespace {

struct ReportCommand {
  std::vector<std::string> paths;
  report::ReportOptions options;
  std::optional<report::Form> form;
  std::string output = "-";
  std::string figure_folder;
};

report::Form choose_report_form(const ReportCommand& command) {
  if (command.form) return *command.form;
  const std::string extension =
      lowercase(std::filesystem::path(command.output).extension().string());
  if (extension == ".md" || extension == ".markdown") return report::Form::markdown;
  if (extension == ".tex") return report::Form::latex;
  const char* advice =
      "end the name in .html, .md or .tex; --figures DIR writes each chart as SVG and PDF";
  if (extension == ".txt")
    throw InputError(fmt::format("{}: a report is not plain text; {}", command.output, advice));
  if (extension != ".html" && extension != ".htm") refuse_named_format(command.output, advice);
  return report::Form::html;
}

void require_times(const SavedResults& file, const report::ReportOptions& options) {
  if (!options.trend.empty()) return;
  // `gate --save` keeps Google Benchmark's records as JSON Lines.
  const auto is_bare = [](const Record& record) {
    return record.variant.empty() && record.time && record.compute_ms;
  };
  if (file.form == google_benchmark_form ||
      (!file.records.empty() && std::ranges::all_of(file.records, is_bare)))
    throw InputError(
        file.source +
        ": it holds Google Benchmark's results, which name no kernels, so a report can "
        "only draw its history with --trend");
  const bool has_ok = std::ranges::count(file.records, Status::ok, &Record::status) > 0;
  if (has_ok && std::ranges::none_of(file.records, [](const Record& record) {
        return record.compute_ms.has_value();
      }))
    throw InputError(file.source + ": its records have no compute_ms, so there is nothing to draw");
}

std::filesystem::path figures_seen_from_report(const ReportCommand& command) {
  namespace fs = std::filesystem;
  return fs::proximate(fs::absolute(command.figure_folder),
                       fs::absolute(command.output).parent_path());
}

std::string render_report(const report::Document& document, report::Form form,
                          const ReportCommand& command) {
  if (form == report::Form::html) return report::as_html(document);
  if (form == report::Form::latex) return report::as_latex(document);
  if (command.figure_folder.empty()) return report::as_markdown(document, std::nullopt);
  return report::as_markdown(document, figures_seen_from_report(command));
}

ExitCode execute(const ReportCommand& command) {
  Console console(false);
  const report::Form form = choose_report_form(command);
  const std::vector<SavedResults> files = read_results(command.paths, console);
  for (const SavedResults& file : files) {
    refuse_overwriting(command.output, file.source);
    require_times(file, command.options);
  }
  report::Document document = report::compose_report(files, command.options, console);
  const std::vector<const report::Figure*> figures = report::name_figures(document);
  const std::filesystem::path folder = command.figure_folder;
  for (const report::Figure* figure : figures) {
    for (const SavedResults& file : files) {
      if (!folder.empty()) refuse_overwriting(folder / (figure->name + ".csv"), file.source);
    }
  }
  // The report may be meant to go into the figures' folder.
  if (!command.figure_folder.empty()) make_folder(folder);
  write_whole_file(command.output, render_report(document, form, command));
  if (command.figure_folder.empty()) return ExitCode::done;
  if (const auto floats = folder / "spbench-figures.tex";
      form == report::Form::latex && !would_overwrite(floats, command.output)) {
    std::string path = figures_seen_from_report(command);
    if (path.find_first_of("\\{}%#~^$&\n") != std::string::npos) {
      console.on_warning(
          fmt::format("LaTeX cannot take the folder name {}, so put the figures beside the paper",
                      excerpt(path)));
      path = ".";
    }
    write_whole_file(floats, report::figures_as_latex(figures, path));
  }
  report::write_figures(figures, command.figure_folder);
  console.on_note(fmt::format("{} in {}, as SVG and PDF, with the numbers as CSV",
                              counted(figures.size(), "figure is", "figures are"),
                              command.figure_folder));
  return ExitCode::done;
}

}  // namespace

Action define_report(CLI::App& command) {
  using report::ReportOptions;
  const auto state = std::make_shared<ReportCommand>();
  add_options(
      command, *state,
      {option("RESULTS", &ReportCommand::paths, "FILE",
              "Files that run has saved, or folders of them")
           .repeating()
           .required(),
       output_option(&ReportCommand::output,
                     "Write the report to this .html, .md or .tex file [HTML on standard output]"),
       option("emit", &ReportCommand::form, choice_names<report::Form>("|"),
              "Write this format, whatever the file's extension"),
       option("figures", &ReportCommand::figure_folder, "DIR",
              "Also write every chart into this folder as SVG and PDF, and its numbers as CSV")});
  add_options(
      command, state->options,
      {option("focus", &ReportOptions::focus, "VARIANT",
              "Make the report the evaluation of this kernel, as a paper would have it"),
       option("where", &ReportOptions::conditions, "FIELD=LIST",
              "Keep only the records whose field or label has one of these values, as in k=8,16. "
              "It may be repeated")
           .repeating(),
       option("rename", &ReportOptions::renames, "VARIANT=TEXT",
              "Give a kernel this name in every table and figure. It may be repeated")
           .repeating(),
       option("baseline", &ReportOptions::baseline, "VARIANT", baseline_help()),
       option("trend", &ReportOptions::trend, "KEY",
              "Draw each case over the values of this label, or over 'time', and mark the steps"),
       OptionOf<ReportOptions>{
           "metric", OptionOf<ReportOptions>::Takes::value, "FIELD",
           fmt::format("For --trend: the time, size or rate to follow, such as pack_ms [{}]",
                       Metric().name()),
           [](ReportOptions& options, const std::string& name) { options.metric = Metric(name); }}
           .suggesting(Metric::names()),
       flag_option("merge-hosts", &ReportOptions::merges_hosts,
                   "Treat hosts with the same CPU and build as one machine")});
  command.footer(R"(  spbench report results.json -o report.html
  spbench report results.json --focus mine -o table.tex --figures figures
  spbench report history/ --trend commit -o history.html
  spbench report shards/ --merge-hosts --baseline mkl -o report.md)");
  return [state](const std::string& /*command_line*/) { return execute(*state); };
}

}  // namespace spbench::cli
