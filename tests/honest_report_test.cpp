// A report pools only what is alike, says nothing that its records do not show, and names nobody.
#include <fmt/format.h>

#include "report/html.hpp"
#include "report/latex.hpp"
#include "report/markdown.hpp"
#include "report/survey.hpp"
#include "results/judge/compare.hpp"
#include "results/judge/judgement_text.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::string text_of(const std::vector<Record>& records, const report::ReportOptions& options = {}) {
  return report::as_markdown(report_on(records, options), std::nullopt);
}

Record between(double low_ms, Record record, double high_ms) {
  record.compute_lo_ms = low_ms;
  record.compute_hi_ms = high_ms;
  return record;
}

Record built_with(const std::string& sources, Record record) {
  record.compiler = "gcc";
  record.sources = sources;
  return record;
}

}  // namespace

TEST_CASE("runs with other compiler flags are kept apart, also those of release 0.1") {
  const Sandbox box;
  box.run("t.tns --variant rows --threads 1 --cxxflags=-O1 -o a.json");
  box.shell("spbench run t.tns --variant rows --threads 1 --samples 1 -o b.json");
  const std::string text = box.shell("spbench report a.json b.json --emit markdown").out;
  CHECK((has(text, "2 machines") && has(text, "with -O1")));

  // Release 0.1 has only their hash. This is the one of no flags.
  const Record slow = built_with("flags=12345678", reported("a", "rows", 100));
  const Record rows = built_with("flags=2d068005", reported("a", "rows", 3));
  const auto files = as_files({{slow}, {rows, reported("a", "mkl", 1)}});
  const std::vector<report::Machine> machines = report::survey(files, false);
  REQUIRE(machines.size() == 2);
  CHECK(machines[1].build.flags.empty());
  CHECK(machines[1].comparisons.at(0).subjects.at(0).ranking().size() == 2);

  Collector said;
  compare({slow}, {rows}, {}, said);
  CHECK(has(said.messages, "compiler flags differs"));
}

TEST_CASE("a file's flags are shown unless it has records of an earlier run") {
  std::vector<SavedResults> files = as_files({{reported("a", "rows", 1)}});
  Environment& environment = files[0].environment.emplace();
  environment.host = "one";
  environment.cpu = "a CPU";
  environment.compiler_flags = {"-march=last"};
  environment.time = "2026-01-01T00:00:05Z";
  const auto shows_flags = [&](const char* time) {
    files[0].records[0].time = time;
    Observer silent;
    return has(report::as_html(report::compose_report(files, {}, silent)), "-march=last");
  };
  CHECK(shows_flags("2026-01-01T00:00:06Z"));
  CHECK_FALSE(shows_flags("2026-01-01T00:00:04Z"));
}

TEST_CASE("other builds of spbench and of a plugin are kept apart") {
  std::vector records{reported("a", "rows", 1), reported("a", "rows", 9)};
  records[0].commit = "abc";
  records[1].commit = "def";
  CHECK(report::survey(as_files({records}), true).size() == 2);
  CHECK(has(text_of({built_with("plugin=aaaa0000", reported("a", "mine", 1)),
                     built_with("plugin=bbbb0000", reported("a", "mine", 9))}),
            "| a | **build=aaaa** | **1.00** | 9.00 |"));
}

TEST_CASE("the build knows its commit in a checkout and in an archive, but takes no other's") {
  const Sandbox box;
  if (!has_part("git", box.shell("git --version && cmake --version").code == 0)) return;
  const auto commit_of = [&](const std::string& root) {
    box.shell(
        fmt::format("cmake -DROOT={0} -DOUTPUT=$PWD/out -P {0}/cmake/write_commit.cmake", root));
    const std::string source = box.read("out");
    const std::size_t start = source.find("{\"") + 2;
    return source.substr(start, source.rfind('"') - start);
  };
  const std::string head =
      box.shell(
             fmt::format("mkdir -p r/cmake r/src r/inner archive && cd r && echo 1 >src/a && cp "
                         "'{0}/.gitattributes' . && "
                         "cp '{0}/cmake/write_commit.cmake' cmake && git init -q && git add . && "
                         "git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false "
                         "commit -qm a && cp -r cmake inner && "
                         "git archive HEAD | tar -xC ../archive && git rev-parse HEAD",
                         source_folder().string()))
          .out.substr(0, 12);
  // A tarball's own copy has its commit filled in already.
  if (!has_part("checkout", has(box.read("r/cmake/write_commit.cmake"), "$Format"))) return;
  REQUIRE(head.size() == 12);
  CHECK(commit_of("r") == head);
  CHECK(commit_of("archive") == head);
  CHECK(commit_of("r/inner").empty());
  box.write("r/src/a", "2");
  CHECK(commit_of("r").starts_with(head + '+'));
}

TEST_CASE("no form of a report names a host, a user or a path") {
  std::vector records{reported("alice/a", "rows", 2), reported("alice/a", "mine", 1),
                      reported("bob/a", "rows", 2), reported("bob/a", "mine", 1)};
  records[3].status = Status::failed;
  records[3].reason = "lab7 cannot load '/home/alice/mine.so' or alice/b.cpp:3, at 5 GB/s";
  for (Record& record : records) {
    record.host = "lab7.example.org";
    record.fingerprint = record.tensor == "bob/a" ? "222222222" : "111111111";
    record.compiler = "clang 17 (/home/alice/llvm)";
    record.compiler_flags = "-O2 '-I/home/bob and alice' --sysroot=alice/root";
    record.labels = "node=lab7";
  }
  std::vector<SavedResults> files = as_files({records});
  files[0].source = "/home/alice/r.json";
  files[0].environment = {.host = "lab7.example.org",
                          .cpu = "a CPU",
                          .cache_bytes = {},
                          .compiler = {},
                          .compiler_flags = {"-L/home/alice"},
                          .libraries = {{"mpi", "4.1, package: alice@builder"}},
                          .version = {},
                          .time = {}};
  Observer silent;
  const report::Document document =
      report::compose_report(files, {.focus = "mine", .trend = "node"}, silent);
  for (const std::string& text : {report::as_html(document), report::as_latex(document),
                                  report::as_markdown(document, "figures")}) {
    for (const char* secret : {"lab7", "alice", "bob", "/home"}) {
      INFO(secret);
      CHECK_FALSE(has(text, secret));
    }
    CHECK((has(text, "a (111111)") && has(text, "-O2")));
  }
  CHECK(has(report::as_html(document), "5 GB/s"));
}

TEST_CASE("a stand-in is marked as synthetic, whatever its name, seed and file format") {
  const Sandbox box;
  box.shell(
      "spbench gen --like uber --nnz 500 --seed 7 -o uber.npz; spbench gen --like uber --nnz 500 "
      "-o full.tns;"
      "(head -99 full.tns; echo 183 1 1 1 1; echo 1 24 1140 1717 1) > real.tns; spbench gen --dims "
      "4,4,4 -o cube.tns");
  box.run("uber.npz real.tns cube.tns --variant reference --col-modes 1 -o r.csv");
  const std::string text = box.shell("spbench report r.csv --emit markdown").out;
  CHECK((has(text, "| uber (synthetic) |") && has(text, "| real |") && has(text, "| cube |")));
  CHECK(has(text, "spmv, f64 (col-modes=1)"));

  Record released = reported("uber", "rows", 1);
  released.dims = "183x24x1140x1717";
  released.nnz = 330949;
  CHECK(has(text_of({released}), "uber (synthetic)"));
  released.nnz = 3309490;
  CHECK_FALSE(has(text_of({released}), "synthetic"));
}

TEST_CASE("a noisy time is marked, and never ties with one that is far from it") {
  const Record steady = between(15.9, reported("a", "rows", 16), 16.1);
  const Record disturbed = between(0.14, reported("a", "mine", 0.15), 45);
  const std::string text = text_of({steady, disturbed}, {.focus = "mine"});
  CHECK((has(text, "1 win, 0 ties") && has(text, "| 0.150\\* | **106.67\\*** |") &&
         has(text, "| 16.0 |")));
  CHECK(has(text, "1 time is noisy"));

  const Record scattered = between(0.1, steady, 17);
  CHECK(has(text_of({scattered, disturbed}, {.focus = "mine"}),
            "0 wins, 0 ties and 0 losses. 1 more is too noisy to tell."));
  CHECK(has(emitted("table", {scattered, disturbed}), "too noisy to trust"));

  Observer silent;
  CHECK(has(judgement_as_table(compare({disturbed}, {disturbed}, {}, silent), {}),
            "-99.7% to +32042.9%"));
}

TEST_CASE("the modes of a tensor count as one tensor") {
  std::vector records{reported("b", "rows", 8), reported("b", "mine", 1)};
  for (const char* mode : {"out-mode=1", "out-mode=2", "out-mode=3"}) {
    records.push_back(with_option(reported("a", "rows", 2), mode));
    records.push_back(with_option(reported("a", "mine", 1), mode));
  }
  const std::string text = text_of(records);
  CHECK((has(text, "on 4 of 4 modes of 2 tensors") && has(text, "4.00 times as fast")));
  // The logarithms to base 2 are 1 and 3, so the interval is 2^(2 -+ 12.706).
  CHECK(has(text_of(records, {.focus = "mine"}),
            "4.00 times as fast as csr/rows in the geometric mean (95% interval 0.00 to 2.7e+04)"));
}

TEST_CASE("a CSV with columns dropped gives no false sentence") {
  const std::string csv =
      "name,status,compute_ms\n"
      "old/a/spmm/csr/rows/t2/k=8,ok,4\nold/a/spmm/slim/slim/t2/k=8,ok,2\n"
      "old/a/gcn/csr/rows/t2,ok,9\nold/a/gcn/sparse/csr/rows/t2,ok,5\n";
  const std::vector<Record> records = parse_results(csv, "r.csv").records;
  CHECK((records[0].tensor == "old/a" && records[0].k == 8U && records[0].threads == 2));
  CHECK((records[3].tensor == "old/a" && records[3].op == "gcn/sparse"));
  const report::Document document = report_on(records, {.focus = "slim"});
  const std::string text = report::as_markdown(document, "figures");
  CHECK(has(text, "**spmm, k = 8: 2.00 times as fast as csr/rows**"));
  CHECK(has(text, "| a |  | 2 | **slim** | 2.00 | 2.00 |  | csr/rows, +100% |"));
  for (const char* claim : {"95% interval 2", "is repaid", "phases", "not timed"}) {
    INFO(claim);
    CHECK_FALSE(has(text, claim));
  }
}

TEST_CASE("headings and fixed words may be in capitals or padded") {
  const std::string row = "a/spmv/csr/rows/t1 , OK , 2 , CPU , F64 , ROWS\n";
  const std::string heading = " NAME , Status , COMPUTE_MS , device , dtype , variant\n";
  const SavedResults saved = parse_results(heading + row + heading + row, "r.csv");
  REQUIRE(saved.records.size() == 2);
  const Record& record = saved.records[0];
  CHECK((record.compute_ms == 2 && record.device == "cpu" && record.dtype == "f64" &&
         record.variant == "rows"));
  CHECK(saved.unknown_fields.empty());

  const Record padded = reported(" a ", "rows", 1);
  CHECK(parse_results(emitted("csv", {padded}), "r.csv").records.at(0).tensor == " a ");
}

}  // namespace spbench::test
