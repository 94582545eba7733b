// Labels, trends, and Google Benchmark's results.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/markdown.hpp"
#include "report/trend.hpp"
#include "results/labels.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::vector<std::size_t> steps_in(const std::vector<double>& times, double noise = 0) {
  std::vector<report::TrendPoint> points;
  for (const double ms : times) points.push_back({points.size(), ms, noise, nullptr});
  std::vector<std::size_t> places;
  for (const report::Step& step : report::find_steps(points)) places.push_back(step.point);
  return places;
}

Record at_commit(const std::string& commit, int day, double ms) {
  Record record = reported("a", "slim", ms);
  record.labels = spell_labels({{"commit", commit}, {"branch", "my branch"}});
  record.time = fmt::format("2026-01-{:02}T00:00:00Z", day);
  record.host = "runner-" + commit;
  return record;
}

/// Each entry is the rest of an object.
std::string google_benchmark_json(const std::vector<std::string>& entries) {
  return fmt::format(
      "{{\n  \"context\": {{\"host_name\": \"NaN\"}},\n  \"benchmarks\": [{{{}}}]\n}}\n",
      fmt::join(entries, "},\n{"));
}

std::string repetition(const char* name, double time, const char* unit = "us") {
  return fmt::format(
      R"("name": "{0}", "run_name": "{0}", "run_type": "iteration", "real_time": {1}, )"
      R"("cpu_time": 1, "time_unit": "{2}", "rate": -Infinity, "share": NaN)",
      name, time, unit);
}

}  // namespace

TEST_CASE("a trend marks the steps, and neither a spike nor noise") {
  using Places = std::vector<std::size_t>;
  CHECK(steps_in({1, 1.01, 0.99, 1, 1.3, 1.31, 1.29, 1.3, 0.8, 0.81}) == Places{4, 8});
  CHECK(steps_in({1, 1.01, 0.99, 2, 1, 1.01, 1}).empty());
  CHECK(steps_in({1, 1.01, 0.99, 1, 1, 1.4}) == Places{5});
  CHECK(steps_in({1, 2}) == Places{1});
  CHECK(steps_in({1, 1.3, 1.3}, 0.2).empty());
  CHECK(steps_in({1}).empty());
  CHECK(steps_in({1, 2, 4}) == Places{1, 2});
  CHECK(steps_in({1, 1, 1, 1, 5, 1.2, 1.2}) == Places{5});
  Random random(1);
  std::vector<double> noisy(200);
  for (double& ms : noisy) ms = 1 + static_cast<double>(random.below(150)) / 1000;
  CHECK(steps_in(noisy).empty());
  for (std::size_t i = 120; i < noisy.size(); ++i) noisy[i] *= 1.5;
  CHECK(steps_in(noisy) == Places{120});
}

TEST_CASE("a trend follows the order of the runs, across hosts") {
  std::vector<Record> records{at_commit("aa", 4, 3), at_commit("bb", 1, 2), at_commit("cc", 3, 3),
                              at_commit("dd", 2, 2), reported("a", "slim", 99)};
  for (Record& record : records) record.fingerprint = record.compute_ms == 2 ? "one" : "other";
  Collector said;
  const std::string text = report::as_markdown(
      report::compose_report(as_files({records}), {.trend = "commit"}, said), std::nullopt);
  CHECK(has(text, "| cc | a/slim/t2 | 2.00 | 3.00 | **+50%** | The tensor changed. |"));
  CHECK((has(text, "the latest run, commit=aa.") && has(text, "| a | 2 | **3.00** |")));
  CHECK(has(said.messages, "1 record is left out, for lack of the label commit"));
  CHECK(has(error_of([&] { report_on(records, {.trend = "tag"}); }),
            "the labels are branch, commit"));

  const auto numbered = as_files({{at_commit("10", 1, 1), at_commit("9", 2, 1)}});
  CHECK(report::Trend(numbered, "commit").values == std::vector<std::string>{"9", "10"});
}

TEST_CASE("a few slow samples hide no step, before it or after it") {
  const bool slow_ones_come_first = GENERATE(false, true);
  std::vector<Record> records;
  for (int day = 1; day <= 8; ++day) {
    const double ms = day <= 4 ? 0.8 : 1.6;
    Record& record = records.emplace_back(at_commit(std::to_string(day), day, ms));
    record.compute_lo_ms = 0.96 * ms;
    record.compute_hi_ms = (day <= 4) == slow_ones_come_first ? 6 : 1.01 * ms;
  }
  const auto files = as_files({records});
  const auto steps = report::Trend(files, "commit").cases.at("a CPU").at("a/slim/t2").steps;
  REQUIRE(steps.size() == 1);
  CHECK(steps[0].point == 4);
}

TEST_CASE("a job that joins a history is no step in it") {
  std::vector<Record> records{at_commit("a", 1, 1), at_commit("b", 2, 1), at_commit("b", 2, 2)};
  for (Record& record : records) record.compiler = record.compute_ms == 1 ? "gcc" : "clang";
  const auto files = as_files({records});
  const auto cases = report::Trend(files, "commit").cases.at("a CPU");
  CHECK(cases.at("a/slim/t2 compiler=gcc").points.size() == 2);
  CHECK(cases.at("a/slim/t2 compiler=gcc").steps.empty());
  CHECK(cases.at("a/slim/t2 compiler=clang").points.size() == 1);
}

TEST_CASE("labels are stored with each record, whatever they hold, and are no part of its name") {
  const Sandbox box;
  const std::string run =
      R"(t.tns --variant reference --label commit=abc123 --label "note=it's a=b, c" )";
  for (const std::string file : {"r.csv", "r.json"}) {
    CHECK(box.run(run + "-o " + file).code == 0);
    const Record record = parse_results(box.read(file), file).records.at(0);
    CHECK(record.name == "t/spmv/csr/reference/t1");
    CHECK(labels_of(record) == Labels{{"commit", "abc123"}, {"note", "it's a=b, c"}});
    CHECK(record.time.value_or("").ends_with('Z'));
  }
  CHECK(has(box.run(run + "--label commit=def -o r.csv --resume").err, "have other labels"));
  for (const char* bad : {"commit", "commit=", "=abc"})
    CHECK(box.run(run + "--label " + bad).code == 2);
}

TEST_CASE("Google Benchmark's repetitions are the samples of one record") {
  const std::string median =
      R"("name": "only_median", "run_name": "only", "run_type": "aggregate", "aggregate_name": "median", "real_time": 2, "time_unit": "s")";
  const std::vector<Record> records =
      parse_results(
          google_benchmark_json(
              {repetition("a/8", 1000), repetition("a/8", 9000), repetition("a/8", 2e6, "ns"),
               replace_all(median, "only", "a/8"), median,
               R"("name": "a_BigO", "run_name": "a", "run_type": "aggregate", "big_o": "N")",
               R"("name": "bad", "error_occurred": true, "error_message": "no \"NaN\"")",
               R"("name": "later", "skipped": true, "skip_message": "no GPU")"}),
          "in")
          .records;
  REQUIRE(records.size() == 4);
  CHECK((records[0].name == "a/8" && records[0].compute_ms == 2 && records[0].samples == 3U));
  CHECK((records[1].name == "only" && records[1].compute_ms == 2000));
  CHECK((records[2].status == Status::failed && records[2].reason == "no \"NaN\""));
  CHECK(records[3].status == Status::skipped);
  CHECK(has(error_of([] { parse_results(google_benchmark_json({repetition("a", 1, "h")}), "in"); }),
            "time_unit cannot be 'h'"));
}

TEST_CASE("compare and gate judge Google Benchmark's JSON") {
  const Sandbox box;
  box.shell("mkdir old own");
  box.write("old/1.json", google_benchmark_json({repetition("a/slim/t2", 1000)}));
  box.write("new.json", google_benchmark_json({repetition("a/slim/t2", 3, "ms")}));
  CHECK(box.shell("spbench compare old new.json").code == 1);
  CHECK(box.shell("spbench compare new.json old").code == 0);
  CHECK(box.shell("spbench gate --old 'cat old/1.json' --new 'cat new.json' --pairs 9").code == 1);
  CHECK(has(box.shell("spbench report old").err, "only draw its history with --trend"));

  box.write("own/r.json", emitted("json", {reported("a", "slim", 1)}));
  box.write("own/copy.json", emitted("gbench", {reported("a", "slim", 1)}));
  const Outcome mixed = box.shell("spbench compare own new.json");
  CHECK((mixed.code == 1 && has(mixed.err, "copy.json: skipped")));
}

}  // namespace spbench::test
