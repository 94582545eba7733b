#include <fmt/format.h>

#include <cmath>
#include <regex>
#include <sstream>

#include "base/json_value.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

/// The result that the built-in kernel writes for this file, or the error.
std::string product_of(const std::string& file, const std::string& arguments) {
  const Sandbox box;
  box.write("a", file);
  box.write("x", "%%MatrixMarket matrix array complex general\n2 1\n0 1\n2 0\n");
  const Outcome outcome =
      box.run("a --variant reference -o /dev/null --write-result - " + arguments);
  return outcome.code == 0 ? outcome.out : outcome.err;
}

std::vector<std::string> field_of_each(const std::string& arguments, const char* field) {
  std::vector<std::string> values;
  const Json document = Json::parse(Sandbox().run("t.tns --emit json " + arguments).out);
  for (const Json& record : document["results"]) values.push_back(record[field]);
  return values;
}

using Texts = std::vector<std::string>;

}  // namespace

TEST_CASE("the transposes are adjoints, and --transpose-b leaves the result alone") {
  const std::string file =
      "%%MatrixMarket matrix coordinate complex general\n2 2 3\n1 1 1 2\n1 2 0 -1\n2 2 3 0\n";
  for (const std::string rest : {"", " --transpose-b", " --k 1 --layout col"}) {
    const std::string column = has(rest, "--k") ? "1 " : "";
    CHECK(product_of(file, "--x x" + rest) == fmt::format("1 {0}-2 -1\n2 {0}6 0\n", column));
    CHECK(product_of(file, "--x x --transpose-a" + rest) ==
          fmt::format("1 {0}2 1\n2 {0}5 0\n", column));
  }
  CHECK(product_of(clean, "--transpose-a --fill d") == "1 0\n2 1.5\n3 -40\n");
  CHECK(product_of("1 1 2\n1 2 3\n", "--x x") == "1 6 2\n");
  CHECK(has(product_of(file, "--dtype f64"), "f64 cannot hold the value 1+2i"));
}

TEST_CASE("integers are exact and wrap, and a value that does not fit skips the case") {
  const std::string ones = " --fill u --dtype ";
  CHECK(product_of("1 1 30000\n1 2 30000\n", ones + "i16") == "1 -5536\n");
  CHECK(product_of("1 1 -2147483648\n1 2 -1\n", ones + "i32") == "1 2147483647\n");
  CHECK(product_of("1 1 9007199254740993\n2 1 9223372036854775807\n2 2 2\n", ones + "i64") ==
        "1 9007199254740993\n2 -9223372036854775807\n");
  CHECK(product_of("1 1 9007199254740991\n1 1 2\n1 1 2.000\n", ones + "i64") ==
        "1 9007199254740995\n");
  CHECK(has(product_of("1 1 32768\n", ones + "i16"), "i16 cannot hold the value 32768"));
  CHECK(has(product_of("1 1 0.5\n", ones + "i32"), "i32 cannot hold the value 0.5"));
  for (const char* outside : {"9223372036854775808", "-9223372036854775809", "nan"}) {
    CHECK(has(product_of(fmt::format("1 1 {}\n", outside), ones + "i64"), "i64 cannot hold"));
  }
}

TEST_CASE("the fills s and h are r at 7% and 0.5% of the positions") {
  const auto lines_of = [](const std::string& fill) {
    std::vector<std::string> lines;
    std::istringstream text(product_of("1 1 1\n", "--k 20000 --fill " + fill));
    for (std::string line; std::getline(text, line);) {
      if (!line.ends_with(" 0")) lines.push_back(line);
    }
    std::ranges::sort(lines);
    return lines;
  };
  const Texts all = lines_of("r");
  for (const auto& [fill, expected] : {std::pair{"s", 1400.0}, {"h", 100.0}}) {
    const Texts some = lines_of(fill);
    CHECK(std::ranges::includes(all, some));
    CHECK(std::abs(static_cast<double>(some.size()) - expected) < 3 * std::sqrt(expected));
  }
}

TEST_CASE("a format's parameters are axes of the sweep, and are in the name") {
  CHECK(field_of_each("--threads 1 --format bsr,sell --bsr-block auto,2,2x2 --sell-sigma 4096,1",
                      "name") == Texts{"t/spmv/bsr/bsr/t1", "t/spmv/bsr/bsr/t1/bsr-block=2x2",
                                       "t/spmv/sell/sell/t1", "t/spmv/sell/sell/t1/sell-sigma=1"});
  CHECK(field_of_each(
            "--variant reference --k 2 --layout col --transpose-a --transpose-b --cold --dtype c64",
            "options") == Texts{"cold=1/dtype=c64/k=2/layout=col/transpose-a=1/transpose-b=1"});
  CHECK(field_of_each("--threads 1 --modes 1,3 --format levels --levels all", "options") ==
        Texts{"modes=1,3", "levels=ds/modes=1,3", "levels=sd/modes=1,3", "levels=dd/modes=1,3"});
  CHECK(field_of_each("--threads 1 --format levels --levels ds,dss", "status") ==
        Texts{"skipped", "ok"});
  CHECK(field_of_each("gone.tns --threads 1 --format csr,levels --levels ds", "status") ==
        Texts{"ok", "skipped", "skipped", "skipped"});
  for (const auto& [arguments, message] :
       {std::pair{"--levels ds", "t.tns: --levels ds has 2 letters, but the tensor has 3 modes"},
        {"--levels dxs", "--levels: 'dxs' is neither"},
        {"--format csr --sell-c 4", "is for the format sell"},
        {"--bsr-block 4x", "--bsr-block: a block is written as"},
        {"--padding-limit nan", "1 or more"}}) {
    const Outcome outcome = Sandbox().run(std::string("t.tns ") + arguments);
    INFO(outcome.err);
    CHECK(outcome.code == 2);
    CHECK(has(outcome.err, message));
  }
}

TEST_CASE("--rounds pools the samples, and reports in the usual order") {
  const Outcome outcome =
      Sandbox().run("t.tns --variant rows,merge,features --threads 1 --rounds 7 --emit json");
  const Json records = Json::parse(outcome.out)["results"];
  REQUIRE(records.size() == 3);
  CHECK(records[0]["name"] == "t/spmv/csr/rows/t1");
  CHECK(records[1]["samples_ms"].size() == 7);
  CHECK(records[1]["compute_lo_ms"].is_number());
  CHECK(records[2]["status"] == "skipped");
}

TEST_CASE("--emit varmatmul tells orderings apart, and refuses what it has no columns for") {
  const Sandbox box;
  const std::string run = "t.tns --emit varmatmul --variant reference ";
  CHECK(has(box.run(run + "--reorder degree").out, ",csr/reference reorder=degree,"));
  for (const char* other : {"--op gcn", "--broadcast row"}) CHECK(box.run(run + other).code == 2);
}

TEST_CASE("--emit varmatmul prints that script's columns") {
  const Outcome outcome = Sandbox().run("t.tns --emit varmatmul --levels sss,dsd,ds");
  CHECK(
      std::regex_replace(outcome.out, std::regex("(,[0-9][-+.0-9e]*){5}\n"), ",TIMES\n") ==
      "tns file,A_fmt,B_fmt,c_fmt,A_dim,B_dim,c_dim,B_pack,c_pack,t_compile,t_assemble,t_compute\n"
      "t.tns,ss,sss,d,\"(3, 2)\",\"(3, 2, 3)\",(3),TIMES\n"
      "t.tns,ds,dsd,d,\"(3, 2)\",\"(3, 2, 3)\",(3),TIMES\n"
      "t.tns,,ds,d,\"(3, 2)\",\"(3, 2, 3)\",(3),,,,,\n");
  CHECK(has(outcome.err, "levels=ds: skipped"));
}

TEST_CASE("complex values and long integers survive sorting and convert") {
  const Sandbox box;
  const auto converted = [&](const std::string& kind, const std::string& body) {
    box.write("in", "%%MatrixMarket matrix " + kind + '\n' + body);
    const Outcome outcome = box.shell("spbench convert in out.mtx");
    const std::string text = box.read("out.mtx");
    return outcome.code == 0 ? text.substr(text.find('\n') + 1) : outcome.err;
  };
  CHECK(converted("coordinate complex hermitian", "2 2 3\n2 1 1 3\n1 1 2 0\n2 1 0.5 1\n") ==
        "2 2 3\n1 1 2 0\n1 2 1.5 -4\n2 1 1.5 4\n");
  CHECK(converted("coordinate complex skew-symmetric", "2 2 1\n2 1 1 3\n") ==
        "2 2 2\n1 2 -1 -3\n2 1 1 3\n");
  CHECK(converted("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n") ==
        "2 2 4\n1 1 1 0\n1 2 2 -3\n2 1 2 3\n2 2 4 0\n");
  CHECK(has(box.shell("spbench convert in out.tns").err, "only .mtx, .ttx and .npz"));
  CHECK(has(box.shell("spbench info in --emit json").out, R"("distinct_values":4)"));
  CHECK(converted("coordinate integer skew-symmetric", "2 2 1\n2 1 9007199254740993\n") ==
        "2 2 2\n1 2 -9007199254740993\n2 1 9007199254740993\n");
  CHECK(has(converted("coordinate complex general", "2 2 2\n1 1 1 1\n2 2 1\n"),
            "in:4: expected 2 indices, a real and an imaginary part"));
}

}  // namespace spbench::test
