// What a researcher takes from a report into a paper: the focus, the tables and the figures.
#include <fmt/format.h>

#include <filesystem>

#include "base/system/modules.hpp"
#include "report/figure_files.hpp"
#include "report/focus.hpp"
#include "report/latex.hpp"
#include "report/markdown.hpp"
#include "report/text_layout.hpp"
#include "results/ranking.hpp"
#include "support/c_plugin.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"

namespace spbench::test {
namespace {

constexpr const char* awkward_name = "[a_1&b] 50% #2 $x^{y}~\\ <ö中\xff\033> --`\"|*";

Record with_noise(Record record, double share) {
  record.compute_lo_ms = record.compute_ms.value_or(0) * (1 - share);
  record.compute_hi_ms = record.compute_ms.value_or(0) * (1 + share);
  return record;
}

/// `mine` is 2, 4 and 8 times as fast as `rows`. Against `slim` it wins, ties and loses.
std::vector<Record> three_contests(const std::string& first = "a") {
  std::vector<Record> records{
      reported(first, "rows", 8), reported(first, "mine", 4), reported(first, "slim", 6),
      reported("b", "rows", 8),   reported("b", "mine", 2),   reported("b", "slim", 2.02),
      reported("c", "rows", 8),   reported("c", "mine", 1),   reported("c", "slim", 0.5)};
  for (Record& record : records) record = with_noise(record, 0.01);
  return records;
}

std::string markdown_on_mine(const std::vector<Record>& records) {
  return report::as_markdown(report_on(records, {.focus = "mine"}), std::nullopt);
}

}  // namespace

TEST_CASE("the focus has the geometric mean, its interval, the wins and the break-even counts") {
  const std::string text = markdown_on_mine(three_contests());
  // The logarithms to base 2 are 1, 2 and 3, so the interval is 2^(2 -+ 4.303 / sqrt(3)).
  CHECK(has(text,
            "mine is 4.00 times as fast as csr/rows in the geometric mean (95% interval 0.71 to "
            "22.38), with 3 wins"));
  CHECK(has(text, "0.91 times as fast as the best other kernel in the geometric mean"));
  CHECK(has(text, "with 1 win, 1 tie and 1 loss."));
  CHECK(has(text, "| a | 4.00 | **2.00** | 15 | slim | **1.50** | win |"));
  CHECK(has(text, "| c | 1.00 | **8.00** | 9 | slim | 0.50 | loss |"));
  CHECK(has(text, "after 9 to 15 calls"));
}

TEST_CASE("the focus owns up to the tensors on which its kernel has no time") {
  std::vector<Record> records = three_contests();
  records[7].status = Status::wrong;
  const std::string text = markdown_on_mine(records);
  CHECK(has(text, "It has no time on 1 of the 3 tensors"));
  CHECK(has(text, "A wrong result or a failure came from mine."));
  CHECK(has(text, "| c | no time |"));
  CHECK(has(error_of([&] { report_on(records, {.focus = "mien"}); }), "only mine, rows, slim"));
  CHECK(has(error_of([&] { report_on({records[7]}, {.focus = "mine"}); }), "c/mine/t2 is wrong"));
}

TEST_CASE("a plugin's settings are one kernel, with the best setting on each tensor") {
  const auto setting = [](const char* tensor, int block, double ms) {
    return with_option(reported(tensor, "mine", ms), fmt::format("BLOCK={}", block));
  };
  const std::string text =
      markdown_on_mine({reported("a", "rows", 8), setting("a", 16, 2), setting("a", 4, 8),
                        reported("b", "rows", 8), setting("b", 16, 4.84), setting("b", 4, 4)});
  CHECK(has(text, "| Tensor | Best setting | BLOCK=4 | BLOCK=16 |"));
  CHECK(has(text, "| a | **BLOCK=16** | 8.00 | **2.00** |"));
  CHECK(has(text, "| b | BLOCK=4 | 4.00 | **2.00** | 15 | csr/rows |"));
  CHECK(has(text, "The best single setting is BLOCK=16, which takes 10% longer"));
  CHECK(has(text, "On each tensor, the fastest of its 2 settings counts."));
}

TEST_CASE("the focus is not flattered by an ordering, a wrong setting or a rival's slow setting") {
  const auto with = [](const char* tensor, const char* variant, double ms, const char* option) {
    return with_option(reported(tensor, variant, ms), option);
  };
  CHECK(has(markdown_on_mine({reported("a", "rows", 4), reported("a", "mine", 5),
                              with("a", "rows", 2, "reorder=rcm"),
                              with("a", "mine", 2.5, "reorder=rcm")}),
            "0.80 times as fast as csr/rows"));

  Record wrong = with("b", "mine", 1, "B=8");
  wrong.status = Status::wrong;
  CHECK(has(markdown_on_mine({reported("a", "rows", 4), with("a", "mine", 2, "B=4"),
                              with("a", "mine", 1, "B=8"), wrong}),
            "2.00 times as fast as csr/rows"));

  const std::vector rivals{with("a", "sell", 8, "sell-c=4"), with("a", "sell", 3, "sell-c=16"),
                           reported("a", "mine", 2)};
  CHECK(has(
      report::as_markdown(report_on(rivals, {.baseline = "sell", .focus = "mine"}), std::nullopt),
      "1.50 times as fast as sell sell-c=16"));
  CHECK(has(describe_winner(rivals, "sell").at(1), "1.50 times as fast as sell (sell-c=16)"));
}

TEST_CASE("a kernel in focus that ran on fewer threads is compared there") {
  CHECK(has(markdown_on_mine({reported("a", "rows", 4, 1), reported("a", "mine", 2, 1),
                              reported("a", "rows", 1), reported("a", "slim", 1)}),
            "2.00 times as fast as csr/rows"));
}

TEST_CASE("the table and the report give the same break-even count, whichever case compiled") {
  std::vector<Record> records{reported("a", "rows", 10),
                              with_option(reported("a", "slim", 3), "reorder=rcm")};
  records[1].reorder_ms = 640;
  records[1].compile_ms = GENERATE(0.1, 9000.0);
  CHECK(has(emitted("table", records), "takes 700 ms longer, which is repaid after 100 calls."));
  const std::string text = report::as_markdown(report_on(records), std::nullopt);
  CHECK((has(text, "repaid after 100 calls.") && has(text, "| 3.33 | 100 |")));
  records[0].assemble_ms = 701;
  CHECK(has(emitted("table", records), "ahead from the first call"));
  CHECK(has(report::as_markdown(report_on(records), std::nullopt), "| 3.33 | 0 |"));
}

TEST_CASE("the table and the report take the baseline's best setting on each tensor") {
  const auto sell = [](const char* tensor, const char* option, double ms) {
    return with_option(reported(tensor, "sell", ms), option);
  };
  const std::vector on_b{sell("b", "sell-c=4", 4), sell("b", "sell-c=16", 5),
                         reported("b", "mine", 2)};
  std::vector all{sell("a", "sell-c=4", 80), sell("a", "sell-c=16", 4), reported("a", "mine", 2)};
  all.insert(all.end(), on_b.begin(), on_b.end());
  CHECK(has(describe_winner(on_b, "sell/sell").at(1), "2.00 times as fast as sell"));
  CHECK(has(report::as_markdown(report_on(all, {.baseline = "sell/sell"}), std::nullopt),
            "2.00 times as fast as sell at its best setting"));
}

TEST_CASE("no label of a chart is cut or leaves the drawing") {
  const std::string long_name = "WWW-a_very_long_name-" + std::string(70, 'm') + "-größe";
  std::vector<Record> records = three_contests(long_name);
  records.push_back(reported(long_name, "other-" + long_name, 3));
  for (const std::string& kernel : {std::string("mine"), "other-" + long_name})
    records.push_back(reported(long_name, kernel, 7, 1));
  for (Record& record : records) record.labels = "commit=" + long_name;
  report::Document document = report_on(
      records,
      {.baseline = "other-" + long_name, .focus = GENERATE("mine", ""), .trend = "commit"});
  const std::vector<const report::Figure*> figures = report::name_figures(document);
  CHECK(figures.size() >= 7);
  for (const report::Figure* figure : figures) {
    INFO(figure->name);
    std::string all_text;
    for (const report::Text& text : figure->drawing.texts) {
      INFO(text.content);
      const double start = (text.reads_upwards ? text.at.y : text.at.x) -
                           text.room * static_cast<int>(text.anchor) / 2;
      CHECK(start >= 0);
      CHECK(start + text.room <=
            (text.reads_upwards ? figure->drawing.height : report::Drawing::width) + 0.01);
      CHECK((text.at.y >= 10 && text.at.y <= figure->drawing.height - 3));
      all_text += text.content;
    }
    CHECK(has(all_text, long_name));
  }
}

TEST_CASE("a user's text stays text in LaTeX and Markdown") {
  const report::Document document = report_on(three_contests(awkward_name), {.focus = "mine"});
  const std::string latex = report::as_latex(document);
  for (const char* part : {R"({[}a\_1\&b] 50\% \#2 \$x\textasciicircum{}\{y\})",
                           "ö{[U+4E2D]}{[U+FFFD]}", "-{}-", "\\toprule"})
    CHECK(has(latex, part));
  CHECK(has(report::as_markdown(document, "my figures"), R"(\[a\_1\&b\] 50% \#2 \$x)"));
}

TEST_CASE("the LaTeX compiles by itself and inside a paper") {
  const Sandbox box;
  if (!has_part("latex", box.shell("kpsewhich booktabs.sty").code == 0)) return;
  std::vector<Record> records = three_contests(awkward_name);
  for (int i = 0; i < 40; ++i) records.push_back(reported(fmt::format("t{}", i), "mine", 1));
  box.write("table.tex", report::as_latex(report_on(records, {.focus = "mine"})));
  box.write("paper.tex", R"(\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}
\begin{document}\input{table}\input{table}The end.\typeout{The paper went on.}\end{document})");
  for (const char* name : {"table", "paper"}) {
    const Outcome compiled =
        box.shell(fmt::format("pdflatex -halt-on-error -interaction=nonstopmode {}", name));
    INFO(compiled.out);
    CHECK((compiled.code == 0 && !has(compiled.out, "Overfull")));
  }
  CHECK(has(box.read("paper.log"), "The paper went on."));
}

TEST_CASE("report writes what the extension says, and every chart as SVG and PDF") {
  const Sandbox box;
  box.write("r.json", emitted("json", three_contests()));
  const bool has_cairo = find_module("pdf").has_value();
  const Outcome drawn =
      box.shell("spbench report r.json --focus mine -o 'my figs/r.md' --figures 'my figs/all'");
  CHECK(drawn.code == (has_cairo ? 0 : 4));
  CHECK(has(drawn.err, has_cairo ? "as SVG and PDF" : "as SVG only"));
  CHECK(has(box.read("my figs/r.md"), "](all/spmv-f64-focus.svg)"));
  CHECK(has(box.read("my figs/all/spmv-f64-focus.csv"), "\nb,csr/rows,4,"));
  box.shell("spbench report r.json -o r.html --figures 'my figs/all'");
  for (const std::string chart :
       {"focus", "speed-up", "peak", "bounds", "phases", "profile", "roofline", "setup"}) {
    CHECK(box.read("my figs/all/spmv-f64-" + chart + ".svg").starts_with("<svg xmlns="));
    CHECK(box.read("my figs/all/spmv-f64-" + chart + ".pdf").starts_with("%PDF-1.5") == has_cairo);
  }
  box.shell(
      "spbench report r.json -o r.TEX; spbench report r.json -o r.htm; spbench report r.json -o "
      "r.pdf --emit markdown");
  CHECK((has(box.read("r.TEX"), "\\toprule") && has(box.read("r.htm"), "<table") &&
         box.read("r.pdf").starts_with("# ")));
  CHECK(box.shell("spbench report r.json --figures r.json").code == 2);
}

TEST_CASE("no command writes one format under another's extension") {
  const Sandbox box;
  box.write("r.json", emitted("json", three_contests()));
  const std::string run = "run t.tns --variant reference --samples 1 ";
  for (const std::string& command :
       {run + "-o x.tex", run + "-o x.html", run + "-o x.XLSX", run + "-o x.tsv", run + "-o x.tns",
        run + "-o x.csv.gz", run + "--write-result x.csv", run + "--write-result x.json.gz",
        std::string("report r.json -o x.pdf"), std::string("report r.json -o x.svg"),
        std::string("report r.json -o x.txt"), std::string("compare r.json r.json -o x.csv"),
        std::string("gate --old 'cat r.json' --new 'cat r.json' -o x.html"),
        std::string("gen --dims 2,2 -o x.npy"), std::string("gen --dims 2,2 -o x.csv.gz"),
        std::string("convert t.tns x.csv"), std::string("doc man -o x.md")}) {
    INFO(command);
    CHECK(box.shell("spbench " + command).code == 2);
  }
  CHECK(box.shell("ls x.*").out.empty());
  for (const std::string& command :
       {run + "-o x.tex --emit csv", run + "-o x.17", run + "--write-result x.txt.gz",
        std::string("compare r.json r.json -o x.html --emit table"),
        std::string("gen --dims 2,2 -o x.txt")}) {
    INFO(command);
    CHECK(box.shell("spbench " + command).code == 0);
  }
}

TEST_CASE("--plugin-param compiles a case for each combination, and resumes them by name") {
  const Sandbox box;
  const std::string macro = "PREPARE sprintf(plan->detail, \"%d\", BLOCK * SCALE)";
  const std::string sweep = "--plugin-param BLOCK=4,8,4 --plugin-param SCALE=10 -o r.csv --resume";
  const Outcome first = run_c_plugin(box, macro, sweep);
  CHECK((first.code == 0 && !has(first.err, "change nothing")));
  CHECK(has(run_c_plugin(box, "BLCOK 2", "--plugin-param BLOCK=4,8").err,
            "BLOCK seems to change nothing"));
  const Outcome more = run_c_plugin(box, macro, sweep + " --plugin-param BLOCK=16 --dry-run");
  CHECK(more.out == "t/spmv/csr/mine/t2/BLOCK=16/SCALE=10\n");
  const std::string saved = box.read("r.csv");
  CHECK((has(saved, ",BLOCK=4/SCALE=10,40,") && has(saved, ",BLOCK=8/SCALE=10,80,") &&
         has(saved, "t/spmv/csr/rows/t2,")));
  for (const char* bad :
       {"BLOCK", "BLOCK=", "BLOCK=4,", "=4", "2x=4", "A-B=4", "k=4", "SPBENCH_K=4", "A=1/2"}) {
    INFO(bad);
    const Outcome refused = run_c_plugin(box, macro, fmt::format("--plugin-param {}", bad));
    CHECK((refused.code == 2 && has(refused.err, "--plugin-param")));
  }
  CHECK(has(box.run("t.tns --plugin-param BLOCK=4").err, "no such plugin runs"));
}

TEST_CASE("a baseline that --variant leaves out draws a warning that says how to add it") {
  const Sandbox box;
  const auto warnings = [&](const std::string& options) {
    return box.run("t.tns --dry-run -q " + options).err;
  };
  CHECK(has(warnings("--variant slim,ell --baseline merge"), "use --variant slim,ell,merge\n"));
  CHECK(has(warnings("--variant slim --format slim --baseline rows"),
            "--variant slim,rows --format slim,csr"));
  CHECK(warnings("--variant slim,csr/merge --baseline csr/merge").empty());
  CHECK(warnings("--variant all --baseline merge").empty());
  CHECK(warnings("--cxxflags= --baseline merge").empty());
}

}  // namespace spbench::test
