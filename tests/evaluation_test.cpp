// The parts of a paper's evaluation that span several values of k, and choosing and naming records.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/figure_files.hpp"
#include "report/latex.hpp"
#include "report/markdown.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

using Rows = std::vector<std::vector<double>>;

Record decomposed(const char* tensor, const char* variant, int rank, int threads, double ms) {
  Record record = with_option(reported(tensor, variant, ms, threads), fmt::format("k={}", rank));
  record.op = "cp";
  record.k = rank;
  record.dims = "1000x20x5";
  record.nnz = 100;
  record.synthetic = record.tensor == "b";
  record.format_bytes = record.variant == "mine" ? 800 : 2400;
  record.history = {0.25, 0.5};
  return record;
}

/// On two threads `mine` takes k ms on a and 4 k on b. `csf` takes 3 times as long, and `theirs` 2.
std::vector<Record> three_ranks() {
  std::vector<Record> records;
  for (const int rank : {16, 4, 8}) {
    for (const auto& [tensor, size] : {std::pair{"a", 1.0}, {"b", 4.0}}) {
      for (const auto& [variant, lag] : {std::pair{"mine", 1}, {"csf", 3}, {"theirs", 2}}) {
        records.push_back(decomposed(tensor, variant, rank, 2, rank * size * lag));
        records.push_back(
            decomposed(tensor, variant, rank, 1, rank * size * lag * (size > 1 ? 2 : 1.5)));
      }
    }
  }
  return records;
}

/// The numbers of the figure's rows that have this name, rounded to six places.
Rows numbers_of(report::Document document, const std::string& figure_name,
                const std::string& name) {
  Rows rows;
  for (const report::Figure* figure : report::name_figures(document)) {
    for (auto [names, values] : figure->numbers.rows) {
      for (double& value : values) value = std::round(value * 1e6) / 1e6;
      if (figure->name == figure_name && std::ranges::count(names, name) > 0)
        rows.push_back(values);
    }
  }
  return rows;
}

std::string shown(const report::ReportOptions& options) {
  return report::as_markdown(report_on(three_ranks(), options), "figures");
}

}  // namespace

TEST_CASE("an evaluation has few figures, and each has the numbers that it draws") {
  report::Document document = report_on(three_ranks(), {.focus = "mine"});
  CHECK(numbers_of(document, "cp-f64-ranks", "mine") == Rows{{4, 8}, {8, 16}, {16, 32}});
  CHECK(numbers_of(document, "cp-f64-memory", "csf (spbench's own)") ==
        Rows{{24, 24, 24}, {24, 24, 24}});
  CHECK(numbers_of(document, "cp-f64-setup", "mine").at(0).at(0) == 71);
  CHECK(numbers_of(document, "cp-f64-scaling", "a") == Rows{{1, 1}, {2, 1.5}});
  CHECK(numbers_of(document, "cp-f64-a-convergence", "mine") == Rows{{0.087, 0.25}, {0.103, 0.5}});
  CHECK(numbers_of(document, "cp-k4-f64-focus", "theirs").at(0).at(0) == 2);
  CHECK(report::name_figures(document).size() == 9);
}

TEST_CASE("a kernel that skips a tensor gets no point in the chart of ranks") {
  std::vector<Record> records = three_ranks();
  std::erase_if(records, [](const Record& r) {
    return r.variant == "theirs" && r.tensor == "b" && r.k == 8U;
  });
  CHECK(numbers_of(report_on(records, {.focus = "mine"}), "cp-f64-ranks", "theirs") ==
        Rows{{4, 16}, {16, 64}});
}

TEST_CASE("an evaluation has the tensors, and the real rivals before spbench's own kernels") {
  const std::string text = shown({.focus = "mine"});
  CHECK(has(text,
            "| a | 1,000 × 20 × 5 | 100 | 1.0e-03 | no |\n| b (synthetic) | 1,000 × 20 × 5 | 100 | "
            "1.0e-03 | yes |"));
  CHECK(
      has(text,
          "| 4 | theirs | 2.00 | 2.00 to 2.00 | 2 / 0 / 0 |\n| 4 | csf (spbench's own) | 3.00 |"));
  const std::string latex = report::as_latex(report_on(three_ranks(), {.focus = "mine"}));
  CHECK(latex.find("\\label{") == latex.find("\\label{tab:tensors}"));
  CHECK(has(latex, "\n% At k = 8, mine is 2.00 times as fast as theirs in the geometric mean"));
  CHECK_FALSE(has(latex, "-times}"));
}

TEST_CASE("--rename holds for the focus and the baseline too, and merges no kernels") {
  for (const char* focus : {"mine", "Our kernel"}) {
    const std::string text = shown({.focus = focus, .renames = {"mine=Our kernel", "csf=CSF"}});
    CHECK(has(text, "Our kernel is 3.00 times as fast as CSF"));
    CHECK_FALSE((has(text, "mine") || has(text, "csf")));
  }
  std::vector<Record> records{reported("a", "mine", 1), reported("a", "rows", 2),
                              reported("a", "theirs", 3)};
  CHECK(has(report::as_markdown(report_on(records, {.focus = "mine", .renames = {"csr=CSR"}}),
                                std::nullopt),
            "1 / 0 / 0 |\n| CSR | 2.00 |"));
  CHECK(has(error_of([] { shown({.renames = {"mine=theirs"}}); }), "would both be called"));
  CHECK(has(error_of([] { shown({.renames = {"mien=Ours"}}); }), "did you mean mine?"));
  CHECK(has(error_of([] { shown({.renames = {"mine"}}); }), "not of the form"));
}

TEST_CASE("--where keeps the records that meet every condition") {
  const std::string text = shown({.conditions = {"rank=4,8", "tensor=b"}});
  CHECK((has(text, "k = 4") && has(text, "k = 8") && has(text, "| b (synthetic) |")));
  CHECK_FALSE((has(text, "k = 16") || has(text, "| a |")));
  CHECK(has(error_of([] { shown({.conditions = {"k=5"}}); }), "include '16', '4', '8'"));
  CHECK(has(error_of([] { shown({.conditions = {"thraeds=1"}}); }), "did you mean threads?"));
}

TEST_CASE("the roofline names each tensor, and no number on an axis wraps") {
  std::vector<Record> records;
  for (const char* tensor : {"first", "second", "third"}) {
    records.push_back(reported(tensor, "rows", 1));
    records.push_back(reported(tensor, "mine", 60000));
  }
  report::Document document = report_on(records);
  std::map<std::string, std::vector<std::string>> texts;
  for (const report::Figure* figure : report::name_figures(document)) {
    for (const report::Text& text : figure->drawing.texts)
      texts[figure->name].push_back(text.content);
  }
  for (const char* tensor : {"first", "second", "third"})
    CHECK(std::ranges::count(texts["spmv-f64-roofline"], tensor) == 1);
  CHECK(std::ranges::count(texts["spmv-f64-speed-up"], "1/32768") == 1);
}

TEST_CASE("a trend follows any metric, and knows which way is worse") {
  std::vector<Record> records;
  for (int commit = 0; commit < 4; ++commit) {
    Record& record = records.emplace_back(reported("a", "mine", commit < 2 ? 1 : 2));
    record.labels = fmt::format("commit={}", commit);
    record.format_bytes = commit < 1 ? 1000 : 990;
  }
  const auto history = [&](const char* metric) {
    return report::as_markdown(report_on(records, {.trend = "commit", .metric = Metric(metric)}),
                               std::nullopt);
  };
  CHECK(has(history("gflops"), "| 2 | a/mine/t2 | 1.00 | 0.500 | **-50%** |"));
  CHECK(has(history("format_bytes"), "| 1 | a/mine/t2 | 1000 | 990 | -1% |"));
  CHECK(has(history("pack_ms"), "No steps"));
  CHECK(has(error_of([&] { history("compile_ms"); }), "no record has a measured compile_ms"));
}

TEST_CASE("a trend reads Google Benchmark's files, and the runs that gate has saved") {
  const Sandbox box;
  for (const auto& [commit, ms] : {std::pair{1, 10}, {2, 10}, {3, 30}}) {
    box.write(
        fmt::format("{}.json", commit),
        fmt::format(R"({{"context": {{"date": "2026-01-01T00:00:00+0{2}:00", "commit": "c{0}"}},
        "benchmarks": [{{"name": "BM_sort/64", "real_time": {1}, "time_unit": "ms"}}]}})",
                    commit, ms, 5 - commit));
  }
  const std::string step = "| BM\\_sort/64 | 10.0 | 30.0 | **+200%** |";
  CHECK(has(box.shell("spbench report 3.json 1.json 2.json --trend commit --emit markdown").out,
            "| c3 " + step));
  CHECK(
      has(box.shell("spbench report 3.json 1.json 2.json --trend time --emit markdown").out, step));
  CHECK(box.shell("spbench gate --old 'cat 1.json' --new 'cat 2.json' --save history").code == 0);
  CHECK(box.shell("spbench gate --old 'cat 2.json' --new 'cat 3.json' --save history").code == 1);
  const std::string saved = box.shell("spbench report history --trend commit --emit markdown").out;
  CHECK(has(saved, "at 2 values of commit"));
  CHECK(has(saved, "| 30.0 |"));
  CHECK(box.shell("spbench report history").code == 2);
  CHECK(box.shell("spbench gate --old 'cat 1.json' --new 'cat 2.json' --save 1.json").code == 2);
}

}  // namespace spbench::test
