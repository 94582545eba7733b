#include "base/json_value.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

void check_fails(const Outcome& outcome, int code, const std::string& message) {
  INFO(outcome.err);
  CHECK(outcome.code == code);
  CHECK(has(outcome.err, message));
}

Json records_of(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE_FALSE(outcome.out.empty());
  return Json::parse(outcome.out)["results"];
}

/// The result that the built-in kernel writes, or the error.
std::string result_of(const Sandbox& box, const std::string& arguments) {
  const Outcome outcome = box.run("--variant reference -o /dev/null --write-result - " + arguments);
  return outcome.code == 0 ? outcome.out : outcome.err;
}

}  // namespace

TEST_CASE("run fills in the record") {
  const Outcome outcome = Sandbox().run(
      "--tns t.tns --format slim --threads 2 --fill u --samples 6 --no-cache --emit json");
  const Json record = records_of(outcome).at(0);
  CHECK(outcome.code == 0);
  CHECK(record["name"] == "t/spmv/slim/slim/t2/fill=u");
  CHECK(record["dims"] == "3x2x3");
  CHECK(record["rows"] == 3);
  CHECK(record["checksum"] == -0.5);
  CHECK(record["compile_cached"] == false);
  CHECK(record["samples_ms"].size() == 6);
  CHECK(record["compute_lo_ms"] <= record["compute_ms"]);
  for (const char* phase : {"load_ms", "flatten_ms", "pack_ms", "operand_ms", "compile_ms",
                            "assemble_ms", "limit_ms", "gather_limit_ms"}) {
    CHECK(record[phase].is_number());
  }
  CHECK(has(Json::parse(outcome.out)["environment"]["command_line"], "--format slim"));
}

TEST_CASE("the output form follows -o, and is CSV in a pipe") {
  const Sandbox box;
  CHECK(box.run("--threads 1 --format csr t.tns").out.starts_with("name,tensor,"));
  CHECK(box.run("t.tns --format csr --threads 1 -o r.jsonl").out.empty());
  CHECK(Json::parse(box.read("r.jsonl"))["status"] == "ok");
  CHECK(has(box.run("t.tns --variant rows,merge --baseline merge --emit table").out, "Fastest: "));
}

TEST_CASE("the written result is in logical coordinates") {
  const Sandbox box;
  CHECK(result_of(box, "t.tns --fill d") == "1 1 8\n1 2 1.5\n3 2 -16\n");
  CHECK(result_of(box, "- --fill d --col-modes 2,3 --k 2 < t.tns") ==
        "1 1 14\n1 2 21.5\n2 1 0\n2 2 0\n3 1 -40\n3 2 -48\n");
  CHECK(result_of(box, "t.tns --fill u --values ones --modes 1,3") == "1 3\n2 0\n3 1\n");
  CHECK(result_of(box, "t.tns --col-modes 2,3 --compact always") ==
        replace_all(result_of(box, "t.tns --col-modes 2,3 --compact never"), "\n2 0\n", "\n"));
  CHECK(result_of(box, "t.tns --seed 2") != result_of(box, "t.tns"));
}

TEST_CASE("--x reads the operand in several forms") {
  const Sandbox box;
  const auto with_operand = [&](const std::string& bytes, const std::string& arguments = "") {
    box.write("x", bytes);
    return result_of(box, "t.tns --x x " + arguments);
  };
  const std::string expected = "1 1 42\n1 2 0\n3 2 -80\n";
  CHECK(with_operand("1\n0\n10\n") == expected);
  CHECK(with_operand("3 10\n1 1\n") == expected);
  CHECK(with_operand("%%MatrixMarket matrix array real general\n3 1\n1\n0\n10\n") == expected);
  CHECK(with_operand("2 2 4\n1 1 1\n", "--k 2") ==
        "1 1 1 2\n1 1 2 0\n1 2 1 0\n1 2 2 6\n3 2 1 0\n3 2 2 0\n");
  CHECK(with_operand("1 2 7\n2 3 2\n", "--col-modes 2,3") == "1 0\n2 0\n3 -16\n");
  CHECK(with_operand("0\n7\n0\n0\n0\n2\n", "--col-modes 2,3") == "1 0\n2 0\n3 -16\n");
  CHECK(has(with_operand("1\n2\n"), "the operand is 2, but must be 3"));
  CHECK(has(with_operand("1 1 1\n3 2 1\n", "--op spmm"), "must be 3x16, for --k 16"));
  CHECK(has(with_operand("1\nnan\n3\n"), "must be finite"));
}

TEST_CASE("--col-modes each loads a pipe once") {
  const Json records =
      records_of(Sandbox().run("- --col-modes each --variant reference --emit json < t.tns"));
  REQUIRE(records.size() == 3);
  CHECK(records[1]["name"] == "stdin/spmv/csr/reference/t1/col-modes=2");
  CHECK(records[1]["cols"] == 2);
  CHECK(records[1]["fingerprint"] == records[2]["fingerprint"]);
}

TEST_CASE("bad usage exits 2 and says what would do") {
  const Sandbox box;
  check_fails(box.run(""), 2, "--tns");
  check_fails(box.run("t.tns --format hyb"), 2, "the formats are csr, coo, csc");
  check_fails(box.run("t.tns --format json"), 2, "--emit json");
  check_fails(box.run("t.tns --variant fast"), 2, "the variants are rows, balanced, merge");
  check_fails(box.run("t.tns --format coo --variant rows"), 2, "belongs to csr");
  check_fails(box.run("t.tns --threads 0"), 2, "--threads");
  check_fails(box.run("t.tns --k -1"), 2, "--k: '-1'");
  check_fails(box.run("t.tns --dtype f16"), 2, "not one of f64, f32");
  check_fails(box.run("t.tns --memory-limit lots"), 2, "such as 512M");
  check_fails(box.run("t.tns --frobnicate"), 2, "see spbench run --help");
  check_fails(box.run("t.tns -o missing/r.csv"), 2, "missing/r.csv: cannot write");
  check_fails(box.run("missing.tns"), 2, "missing.tns: cannot open");
  check_fails(box.run("."), 2, "directory");
  check_fails(box.shell("spbench"), 2, "Examples:");
}

TEST_CASE("an output never overwrites an input, nor a typo earlier results") {
  const Sandbox box;
  box.write("r.csv", "earlier");
  check_fails(box.run("t.tns -o ./t.tns"), 2, "would overwrite");
  box.shell("ln t.tns same");
  check_fails(box.run("t.tns --write-result same"), 2, "would overwrite");
  check_fails(box.run("- -o t.tns < t.tns"), 2, "would overwrite");
  check_fails(box.run("t.tns -o new --write-result ./new"), 2, "different places");
  check_fails(box.run("-o other.tns t.tns"), 2, "cannot write a .tns file");
  check_fails(box.run("typo.tns -o r.csv"), 2, "cannot open");
  CHECK(box.read("t.tns") == clean);
  CHECK(box.read("r.csv") == "earlier");
}

TEST_CASE("one bad input does not stop the others") {
  const Sandbox box;
  box.write("$(bad).tns", "1 1 1\n2\n");
  const Outcome outcome = box.run("--tns '$(bad).tns' t.tns --variant reference --emit json");
  check_fails(outcome, 2, "$(bad).tns:2: expected");
  CHECK(records_of(outcome)[0]["status"] == "skipped");
  CHECK(records_of(outcome)[1]["status"] == "ok");
}

TEST_CASE("without a compiler the reference runs, and the rest say why not") {
  const Sandbox box;
  const Outcome outcome =
      box.run("t.tns --cxx /no/compiler --format csr,coo,slim --threads 1 --emit json");
  CHECK(outcome.code == 0);
  for (const Json& record : records_of(outcome)) {
    CHECK(record["status"] == (record["variant"] == "reference" ? "ok" : "skipped"));
  }
  check_fails(box.run("t.tns --cxx /no/compiler --variant reference,merge"), 4,
              "every case of merge");
  check_fails(box.run("t.tns --cxx /no/compiler --format slim"), 4, "every case was skipped");
}

TEST_CASE("a wrong or failing kernel exits 3") {
  const Sandbox box;
  box.write("cxx",
            "#!/bin/sh\nfor word; do\n"
            "case $word in *.cpp) sed -i \"$(cat edit)\" \"$word\";; esac\ndone\nexec '" +
                test_compiler().path + "' \"$@\"\n");
  box.shell("chmod +x cxx");
  box.write("edit", "s/head += times/head -= times/");
  check_fails(box.run("t.tns --format csr --threads 1 --cxx ./cxx --no-cache"), 3, "wrong: ");
  box.write("edit", "s/head += times/head += misspelt/");
  check_fails(box.run("t.tns --format csr --threads 1 --cxx ./cxx --no-cache"), 3, "misspelt");
}

TEST_CASE("what the machine cannot do exits 4, with the figure") {
  const Sandbox box;
  check_fails(box.run("t.tns --memory-limit 100"), 4, "loading it needs");
  check_fails(box.run("t.tns --k 100000000 --memory-limit 1G"), 4, "the case needs 5.2 GiB");
  check_fails(box.run("t.tns --variant reference -o /dev/full"), 4, "No space left");
  check_fails(
      box.shell("ulimit -f 20; spbench run t.tns --format slim --no-cache -o /dev/null --cxx '" +
                test_compiler().path + "'"),
      4, "every case was skipped");
  box.write("big.tns", "1 1 1e300\n");
  check_fails(box.run("big.tns --dtype f32"), 4, "f32 cannot hold the value 1e+300");
  CHECK(box.run("t.tns --variant reference --k 2,100000000 --memory-limit 1G").code == 0);
}

TEST_CASE("notes and warnings go to stderr, and --quiet drops the notes") {
  const Sandbox box;
  box.write("d.tns", "1 1 5\n1 1 2\n");
  CHECK(box.run("d.tns --variant reference").err ==
        "note: d.tns: 1 duplicate entry: summed (--duplicates sum)\n");
  CHECK(box.run("d.tns --variant reference --quiet").err.empty());
  CHECK(has(box.run("t.tns --variant reference --threads 4096").err, "4096 threads outnumber"));
}

}  // namespace spbench::test
