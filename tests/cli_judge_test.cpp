#include <fmt/format.h>

#include <cmath>

#include "base/json_value.hpp"
#include "results/emitter.hpp"
#include "results/saved_results.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::string saved_csv(const std::string& rows) {
  return "name,fingerprint,status,compute_ms,compute_lo_ms,compute_hi_ms\n" + rows;
}

struct JudgeBox : Sandbox {
  JudgeBox() {
    write("old.csv", saved_csv("a|b,1,ok,10,9.9,10.1\nc,1,ok,1,1,1\n"));
    write("slow.csv", saved_csv("a|b,1,ok,20,19.9,20.1\nc,1,ok,1,1,1\n"));
    write("fast.csv", saved_csv("a|b,1,ok,5,4.9,5.1\nc,1,ok,1,1,1\n"));
    write("skipped.csv", saved_csv("a|b,1,skipped,,,\nc,1,ok,1,1,1\n"));
    write("wrong.csv", saved_csv("a|b,1,wrong,,,\nc,1,ok,9,9,9\n"));
    write("changed.csv", saved_csv("a|b,2,ok,10,9.9,10.1\n"));
  }
};

std::string release_file(const std::string& name) {
  return read_file(source_folder() / "tests/data" / name);
}

}  // namespace

TEST_CASE("a comparison that cannot tell is not headed Passed") {
  const JudgeBox box;
  box.write("unsure.csv", saved_csv("a|b,1,ok,13.4,13.3,13.5\nc,1,ok,1,1,1\n"));
  const Outcome unsure = box.shell("spbench compare old.csv unsure.csv --emit markdown");
  CHECK((unsure.code == 0 && unsure.out.starts_with("**Inconclusive: 1 inconclusive, 1 same.")));
  CHECK(has(unsure.out, "+34.0%"));
  CHECK(box.shell("spbench compare old.csv old.csv --emit markdown").out.starts_with("**Passed"));
}

TEST_CASE("gate and compare have the same exit codes") {
  const JudgeBox box;
  const std::string command =
      GENERATE("compare old.csv {}.csv", "gate --old 'cat old.csv' --new 'cat {}.csv' --pairs 9");
  const auto judged = [&](const char* name, const char* flags = "") {
    return box.shell(fmt::format("spbench {} {}", replace_all(command, "{}", name), flags));
  };
  CHECK(judged("old").code == 0);
  CHECK(judged("fast", "--strict").code == 0);
  CHECK(judged("slow").code == 1);
  CHECK(judged("slow", "--threshold 150%").code == 0);
  CHECK(judged("skipped").code == 1);
  CHECK(judged("skipped", "--allow-missing").code == 0);
  CHECK(judged("wrong").code == 3);
  CHECK(has(judged("changed").err, "fingerprint 1 to 2"));
  for (const char* flags : {"--threshold -1", "--threshold nan", "--metric name", "-o old.csv"})
    CHECK(judged("slow", flags).code == 2);

  const Json first = Json::parse(judged("slow", "--emit json").out)["cases"][0];
  CHECK(first["name"] == "a|b");
  CHECK(first["verdict"] == "slower");
  CHECK(std::abs(first["ratio"].get<double>() - 2) < 1e-9);
  CHECK(first["lo"] <= first["hi"]);
  CHECK(judged("slow", "-o v.md").code == 1);
  CHECK(has(box.read("v.md"), "**Failed: 1 slower, 1 same.**"));
  CHECK(has(box.read("v.md"), "| **a\\|b** | **10.0** | **20.0** | **+100.0%** |"));
}

TEST_CASE("compare takes folders, and --strict fails what is inconclusive") {
  const JudgeBox box;
  box.write("bit.csv", saved_csv("a|b,1,ok,12,11.9,12.1\nc,1,ok,1,1,1\n"));
  CHECK(box.shell("spbench compare old.csv bit.csv").code == 0);
  CHECK(box.shell("spbench compare old.csv bit.csv --strict").code == 1);
  box.shell(
      "mkdir a b; for i in 1 2 3 4 5; do cp old.csv a/$i.csv; cp bit.csv b/$i.csv; done; cp t.tns "
      "a");
  const Outcome ranked = box.shell("spbench compare a b");
  CHECK(ranked.code == 1);
  CHECK(ranked.err.empty());
}

TEST_CASE("gate explains a command that fails, and uses no shell") {
  const JudgeBox box;
  const auto gated = [&](const std::string& command) {
    return box.shell(fmt::format("spbench gate --old 'cat old.csv' --new \"{}\"", command));
  };
  CHECK(has(gated("no-such-program").err, "--new: cannot run no-such-program"));
  CHECK(has(gated("cat old.csv; touch made").err, "exited with 1"));
  CHECK(box.shell("test -e made").code == 1);
  CHECK(has(gated("true").err, "printed no records"));
  CHECK(has(gated("echo hello").err, "is not run's CSV"));
  CHECK(gated("sh -c 'kill -SEGV \\$\\$'").code == 3);
  CHECK(gated("sh -c 'cat old.csv; exit 3'").code == 3);
  CHECK(gated("sh -c 'cat skipped.csv; exit 4'").code == 1);
  CHECK(has(gated("sh -c 'echo no memory >&2; exit 4'").err, "no memory"));
  CHECK(has(gated("sh -c 'cat skipped.csv; echo disk full >&2; exit 4'").err, "disk full"));
  CHECK(has(gated("cat 'old.csv").err, "--new: "));
  CHECK(has(
      box.shell("spbench gate --old 'cat old.csv' --new 'x --plugin=a=t.tns' -o t.tns --emit table")
          .err,
      "would overwrite"));
}

TEST_CASE("gate reads real runs") {
  const Sandbox box;
  const std::string run =
      fmt::format("\"{}\" run t.tns --variant reference --samples 1", program_path());
  const Outcome outcome = box.shell(fmt::format(
      "spbench gate --old '{0}' --new '{0} --emit json' --metric format_bytes --pairs 8", run));
  CHECK(outcome.code == 0);
  CHECK(has(outcome.out, "t/spmv/csr/reference/t1"));
  CHECK(has(outcome.out, "Passed: 1 same."));
}

TEST_CASE("results that release 0.1 stored are read whole") {
  for (const char* name : {"release-0.1.csv", "release-0.1.json", "release-0.1.jsonl"}) {
    const std::string text = release_file(name);
    const SavedResults saved = parse_results(text, name);
    REQUIRE(saved.records.size() == 3);
    CHECK(saved.records[0].name == "=a,\"b\"/spmv/csr/reference/t1");
    CHECK(saved.records[0].nnz == 4U);
    CHECK(saved.records[2].status == Status::skipped);
    CHECK(saved.unknown_fields.empty());
    if (saved.form == "csv") continue;
    CHECK(saved.records[0].samples_ms.size() == 6);
    const Json stored = saved.form == "json" ? Json::parse(text)["results"][0]
                                             : Json::parse(text.substr(0, text.find('\n')));
    const Json again = Json::parse(find_emit_form("jsonl")->make({})->record(saved.records[0]));
    for (const auto& item : stored.items()) CHECK(again[item.key()] == item.value());
  }
}

TEST_CASE("results are read as editors and spreadsheets save them") {
  const std::string csv = saved_csv("a,1,ok,1.5,1,2\n'-b,1,skipped,,,\n");
  const std::string expected = emitted("csv", parse_results(csv, "in").records);
  CHECK(parse_results(csv, "in").records[1].name == "-b");
  for (const std::string& text :
       {"\xef\xbb\xbf" + replace_all(csv, "\n", "\r\n"), replace_all(csv, "\n", "\r"),
        replace_all(replace_all(csv, ",", ";"), ".", ","), replace_all(csv, ",", "\t"),
        '"' + replace_all(replace_all(csv, ",", "\",\""), "\n", "\"\n\"") + '"',
        csv.substr(0, csv.size() - 1), csv + ",,,,,\n\n" + saved_csv(""), expected}) {
    CHECK(emitted("csv", parse_results(text, "in").records) == expected);
  }
  const std::string json = release_file("release-0.1.json");
  CHECK(parse_results(Json::parse(json).dump(2), "in").records.size() == 3);
  const SavedResults torn = parse_results(json.substr(0, json.size() - 40), "in");
  CHECK((torn.is_torn && torn.records.size() == 2));

  const auto refusal = [](const std::string& text) {
    return error_of([&] { parse_results(text, "in"); });
  };
  CHECK(refusal(saved_csv("a,1,ok,fast,,\n")) == "in: line 2: compute_ms cannot be 'fast'");
  CHECK(refusal(saved_csv("a,1,ok,-1,,\n")) == "in: line 2: compute_ms cannot be -1");
  CHECK(refusal(saved_csv("a,1\n")) == "in: line 2: it has 2 cells, and the header 6");
  CHECK(has(refusal(R"({"schema": 2, "results": []})"), "needs a later spbench"));
  CHECK(has(refusal(R"({"benchmarks": []})"), "it has no results"));
  CHECK(has(refusal(std::string("\xff\xfen\0a\0", 6)), "UTF-16"));
}

TEST_CASE("the trackers' forms hold the timed cases, in their consumers' units") {
  const auto emitted = [](const char* form) {
    std::vector<Record> records =
        parse_results(saved_csv("s,1,skipped,,,\na,1,ok,2,1,4\nb,1,ok,3,,\n"), "in").records;
    const auto emitter = find_emit_form(form)->make({});
    std::string text = emitter->opening({});
    for (const Record& record : records) text += emitter->record(record);
    return Json::parse(text + emitter->closing());
  };
  const Json gbench = emitted("gbench")["benchmarks"];
  REQUIRE(gbench.size() == 2);
  CHECK((gbench[0]["name"] == "a" && gbench[0]["time_unit"] == "ns"));
  CHECK((gbench[0]["real_time"] == 2e6 && gbench[0]["cpu_time"] == 2e6));
  CHECK(emitted("bencher") ==
        Json::parse(R"({"a": {"latency": {"value": 2e6, "lower_value": 1e6, "upper_value": 4e6}},
                                              "b": {"latency": {"value": 3e6}}})"));
  CHECK(emitted("gh-action") ==
        Json::parse(R"([{"name": "a", "unit": "ms", "value": 2, "range": "± 1.50"},
                                                {"name": "b", "unit": "ms", "value": 3}])"));
}

}  // namespace spbench::test
