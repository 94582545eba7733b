#include "report/figure_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/system/modules.hpp"
#include "base/system/output_file.hpp"
#include "kernels/jit/compiler.hpp"
#include "report/pdf_module/interface.hpp"
#include "report/svg.hpp"
#include "report/unique_names.hpp"
#include "results/csv.hpp"
#include "spbench/error.hpp"

namespace spbench::report {
namespace {

struct FigureNamer {
  std::vector<const Figure*> figures;
  UniqueNames names;

  void visit(Section& section, const std::string& outer_prefix, const std::string& topic) {
    const std::string prefix = outer_prefix + ' ' + section.file_prefix;
    for (Figure& figure : section.figures) {
      figure.name = names.take(prefix + ' ' + figure.name);
      if (figure.topic.empty()) figure.topic = topic;
      figures.push_back(&figure);
    }
    for (Section& inner : section.subsections) visit(inner, prefix, topic);
  }
};

std::string as_csv(const Numbers& numbers) {
  const auto line = [](const Numbers::Row& row) {
    std::vector<std::string> cells;
    for (const std::string& name : row.names) cells.push_back(csv_cell(name));
    for (const double value : row.values) cells.push_back(fmt::format("{}", value));
    return fmt::format("{}\n", fmt::join(cells, ","));
  };
  std::string text = line({numbers.headings, {}});
  for (const Numbers::Row& row : numbers.rows) text += line(row);
  return text;
}

Module load_pdf_module() {
  const auto path = find_module("pdf");
  try {
    if (path) return {*path, false};
  } catch (const KernelError& error) {
    throw ResourceError(fmt::format(
        "the figures are written as SVG only, since Cairo is missing: {}", error.what()));
  }
  throw ResourceError(
      "the figures are written as SVG only, since spbench was built without Cairo; for PDF, "
      "install libcairo2-dev and build it again");
}

}  // namespace

std::vector<const Figure*> name_figures(Document& document) {
  FigureNamer namer;
  for (Chapter& chapter : document.chapters) {
    for (Section& section : chapter.sections) namer.visit(section, "", section.title);
  }
  return namer.figures;
}

void write_figures(const std::vector<const Figure*>& figures, const std::filesystem::path& folder) {
  for (const Figure* figure : figures) {
    write_whole_file(folder / (figure->name + ".svg"), svg_file(figure->drawing, figure->title));
    write_whole_file(folder / (figure->name + ".csv"), as_csv(figure->numbers));
  }

  const Module module = load_pdf_module();
  // Cairo and the font libraries keep caches for the life of the process.
  module.keep_loaded();
  const auto draw_pdf =
      reinterpret_cast<decltype(&spbench_draw_pdf)>(module.symbol("spbench_draw_pdf"));
  for (const Figure* figure : figures) {
    std::string pdf;
    if (const char* fault = draw_pdf(figure->drawing, pdf))
      throw ResourceError(fmt::format("cannot draw {}.pdf: {}", figure->name, fault));
    write_whole_file(folder / (figure->name + ".pdf"), pdf);
  }
}

}  // namespace spbench::report
