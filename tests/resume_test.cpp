// What --resume notices, and result files that other programs have touched.
#include <fmt/format.h>

#include "base/json_value.hpp"
#include "base/nesting.hpp"
#include "base/text.hpp"
#include "results/result_output.hpp"
#include "results/saved_results.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::vector<Record> records_in(const Sandbox& box, const std::string& file) {
  return parse_results(box.read(file), file).records;
}

}  // namespace

TEST_CASE("resume runs a case again when what it was measured on has changed, and says why") {
  const Sandbox box;
  box.write("tuning.h", "// 1\n");
  box.write("x.txt", "1\n1\n1\n");
  box.shell("(echo '#include \"tuning.h\"'; spbench source --starter) > mine.cpp");
  const auto resume = [&](const std::string& more = "") {
    const Outcome outcome = box.run(
        "t.tns --x x.txt --plugin mine.cpp --variant reference,mine --threads 1 --resume -o "
        "r.json " +
        more);
    INFO(outcome.err);
    CHECK(outcome.code == 0);
    CHECK(records_in(box, "r.json").size() == 2);
    return outcome.err;
  };
  resume();
  box.shell("touch t.tns mine.cpp");
  CHECK(has(resume(), "2 cases are done already"));
  box.write("tuning.h", "// 2\n");
  CHECK(has(resume(), "the plugin changed, so 1 case runs again, such as t/spmv/csr/mine"));
  CHECK(has(resume("--plugin-flags=-DA"), "the compiler flags changed, so 1 case runs again"));
  box.write("t.tns", replace_all(clean, "-8", "-9"));
  CHECK(has(resume(), "the tensor's file changed, so 2 cases run again"));
  CHECK(records_in(box, "r.json")[0].checksum == -1.5);
  box.write("x.txt", "2\n2\n2\n");
  CHECK(has(resume(), "the file of --x changed"));

  Json document = Json::parse(box.read("r.json"));
  for (Json& record : document["results"]) record.erase("sources");
  box.write("r.json", json_text(document));
  box.write("tuning.h", "// 3\n");
  CHECK(has(resume(), "2 records are kept without a check"));
}

TEST_CASE("resume knows names that a file cannot hold as they are") {
  const Sandbox box;
  for (const char* name : {"caf\xe9.tns", "caf\xe8.tns", "'=sum.tns", "=sum.tns"})
    box.write(name, clean);
  for (const std::string output : {"r.json", "r.csv"}) {
    const std::string run = "caf*.tns *sum.tns --variant reference --resume -o " + output;
    box.run(run);
    CHECK(has(box.run(run).err, "4 cases are done already, and 0 are to run"));
    CHECK(records_in(box, output).size() == 4);
  }
}

TEST_CASE("resume runs a case again if more sampling is asked for, and not if less is") {
  const Sandbox box;
  const auto runs_again = [&](const std::string& options) {
    const Outcome outcome =
        box.shell("spbench run t.tns --variant reference --resume -o r.csv " + options);
    CHECK((outcome.code == 0 && records_in(box, "r.csv").size() == 1));
    return has(outcome.err, "so 1 case runs again");
  };
  runs_again("--samples 1");
  CHECK(runs_again("--samples 3"));
  CHECK_FALSE(runs_again("--samples 2"));
  CHECK(records_in(box, "r.csv")[0].samples == 3);
  for (const char* more : {"--min-time 0", "--min-time 0.01", "--samples 1 --rounds 2",
                           "--samples 1 --warmup 3", "--samples 1 --warmup 3 --counters"}) {
    INFO(more);
    CHECK(runs_again(more));
    CHECK_FALSE(runs_again(more));
  }
}

TEST_CASE("resume keeps a timed record until its case has been measured again") {
  for (const std::string output : {"r.json", "r.csv", "r.jsonl"}) {
    const Sandbox box;
    box.write("u.tns", clean);
    const std::string run = "spbench run t.tns u.tns --variant reference --resume -o " + output;
    const auto samples = [&] {
      std::string text;
      for (const Record& record : records_in(box, output))
        text += fmt::format("{}={} ", record.tensor, record.samples.value_or(0));
      return text;
    };
    box.shell(run + " --samples 1");
    box.write("u.tns", "");
    CHECK(box.shell(run + " --samples 2").code == 2);
    CHECK(samples() == "t=2 u=1 ");
    // Opening the pipe for writing returns once t is saved, and the run waits for u.
    box.shell("rm u.tns; mkfifo u.tns; " + replace_all(run, "spbench", "\"$program\"") +
              " --samples 3 & exec 3>u.tns; kill -9 $!; wait; rm u.tns");
    CHECK(samples() == "t=3 u=1 ");
    box.write("u.tns", clean);
    CHECK(box.shell(run + " --samples 3").code == 0);
    CHECK(samples() == "t=3 u=3 ");
  }
}

TEST_CASE("a run that times nothing leaves earlier results as they were") {
  for (const std::string output : {"r.json", "r.csv", "r.md"}) {
    const Sandbox box;
    box.write("bad.tns", "no tensor");
    box.write("crash.c",
              "__attribute__((constructor)) static void crash(void) { __builtin_trap(); }");
    box.run("t.tns --variant reference -o " + output);
    const std::string before = box.read(output);
    for (const char* arguments : {"t.tns --variant rows --cxx /no/compiler", "bad.tns absent.tns",
                                  "t.tns --plugin crash.c --variant crash",
                                  "t.tns --plugin crash.c --variant crash --in-process"}) {
      INFO(arguments);
      CHECK(box.shell(fmt::format("spbench run {} -o {}", arguments, output)).code >= 2);
      CHECK(box.read(output) == before);
    }
    box.run("bad.tns t.tns --variant reference -o " + output);
    CHECK(has(box.read(output), "bad"));
  }
}

TEST_CASE("a second run stays out of a file that another is writing") {
  const Sandbox box;
  const std::string more = GENERATE("", "--resume");
  // Opening the pipe for writing returns once the plain run has begun to read it.
  const Outcome outcome = box.shell(
      "mkfifo pipe; spbench run pipe --variant reference --samples 1 -o r.csv & exec 3>pipe; "
      "spbench run t.tns --variant reference " +
      more +
      " -o r.csv; echo $?; cat t.tns >&3; exec 3>&-; "
      "wait; ls -A");
  CHECK(outcome.out == "2\npipe\nr.csv\nt.tns\n");
  CHECK(has(outcome.err, "another run is writing it"));
}

TEST_CASE("a large JSON file is a whole document after every record") {
  const Sandbox box;
  ResultOutput output(box.path("r.json"), find_emit_form("json")->make({}));
  output.start({});
  Record record;
  record.detail = std::string(40000, 'x');
  for (std::size_t count = 1; count <= 10; ++count) {
    record.name = std::to_string(count);
    output.add(record);
    CHECK(Json::parse(box.read("r.json"))["results"].size() == count);
  }
  output.file_for_ending().finish_from_signal_handler(output.ending_with({record}));
  CHECK(Json::parse(box.read("r.json"))["results"].size() == 11);
}

TEST_CASE("results that went through R or a spreadsheet give the same report") {
  const Sandbox box;
  box.run("t.tns --variant reference -o r.csv");
  const auto report = [&](const std::string& text) {
    box.write("r.csv", text);
    return box.shell("spbench report r.csv");
  };
  const std::string saved = box.read("r.csv");
  const std::string expected = report(saved).out;
  REQUIRE(has(expected, "reference"));
  const std::string with_na = replace_all(replace_all(saved, ",,", ",NA,"), ",,", ",NA,");
  CHECK((report("\"\"," + with_na.substr(0, with_na.find('\n') + 1) + "1," +
                with_na.substr(with_na.find('\n') + 1))
             .out == expected));
  CHECK((report("sep=,\r\n" + replace_all(saved, "\n", "\r\n")).out == expected));
  CHECK(parse_results("name;status;compile_cached;error\na;wrong;WAHR;1,79769313486232E+308\n", "")
            .records[0]
            .compile_cached == true);
  for (const std::string column : {"name", "variant", "compute_ms"}) {
    const Outcome renamed = report(replace_all(saved, column + ',', "other,"));
    CHECK(renamed.code == 2);
    CHECK(has(renamed.err, "the column " + column + " is missing"));
  }
  CHECK(has(report("name,status,time\na,ok,1\n").err, "no compute_ms"));
}

TEST_CASE("a foreign file in a folder of results is skipped, and a damaged result is not") {
  const Sandbox box;
  box.shell("mkdir d");
  box.run("t.tns --variant reference -o d/r.json");
  box.write("d/package.json", R"({"name": "site"})");
  box.write("d/other.json", R"({"results": [{"mean": 1}]})");
  const Outcome outcome = box.shell("spbench compare d d");
  CHECK(outcome.code == 0);
  CHECK(has(outcome.err, "d/package.json: skipped"));
  CHECK(box.shell("spbench compare d d/other.json").code == 2);
  box.write("d/bad.json", replace_all(box.read("d/r.json"), "\"ok\"", "\"fine\""));
  CHECK(box.shell("spbench compare d d").code == 2);
}

TEST_CASE("deep nesting is refused, but not brackets and dots in text") {
  const Sandbox box;
  const std::string brackets(100000, '[');
  std::string dotted = "a";
  for (int i = 0; i < 100000; ++i) dotted += ".'a'";
  box.write("deep.json", R"({"schema": 1, "environment": )" + brackets);
  box.write("deep.toml", "# it's\n" + dotted + " = 1\n");
  CHECK(has(box.shell("spbench report deep.json").err,
            "deep.json: line 1: it is nested more than 32"));
  CHECK(has(box.shell("spbench run --config deep.toml").err,
            "deep.toml: line 2: it is nested more than 32"));
  CHECK_NOTHROW(refuse_deep_json(R"({"a": "\")" + brackets + "\"}"));
  CHECK_NOTHROW(refuse_deep_toml(
      fmt::format("# {0}\na = '{0}'\nb = \"\"\"\n\"{1}\"\"\"\"\n", brackets, dotted)));
}

TEST_CASE("C1 controls are spelt out, and other characters are not") {
  CHECK(printable("a\xc2\x9b"
                  "1m\x9b\x1b") == R"(a\xc2\x9b1m\x9b\x1b)");
  CHECK(printable("\xe2\x80\x9c\xc3\x9f\xc2\xb5\xe9") == "\xe2\x80\x9c\xc3\x9f\xc2\xb5\xe9");
}

}  // namespace spbench::test
