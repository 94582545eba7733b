#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/plan/shards.hpp"
#include "results/saved_results.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

struct BatchBox : Sandbox {
  BatchBox() { shell("cp t.tns u.tns"); }

  /// Six cases a tensor, which need no compiler.
  Outcome sweep(const std::string& arguments, const std::string& before = "") const {
    return shell(before + "spbench run --variant reference --samples 1 --k 1,2 --col-modes each " +
                 arguments);
  }

  std::vector<Record> records(const std::string& file) const {
    return parse_results(read(file), file).records;
  }

  std::multiset<std::string> cases(const std::string& file) const {
    std::multiset<std::string> names;
    for (const Record& record : records(file))
      names.insert(record.name + (record.status == Status::ok ? "" : " not ok"));
    return names;
  }

  std::string listed(const std::string& config, const std::string& arguments = "") const {
    write("c.toml", config);
    const Outcome outcome = shell("spbench run --config c.toml --dry-run -q " + arguments);
    return outcome.code == 0 ? outcome.out : fmt::format("{} {}", outcome.code, outcome.err);
  }
};

}  // namespace

TEST_CASE("a run that is cut anywhere resumes to the same cases") {
  const BatchBox box;
  const std::string file = GENERATE("r.csv", "r.jsonl", "r.json");
  REQUIRE(box.sweep("t.tns u.tns -o " + file).code == 0);
  const std::string whole = box.read(file);
  const auto expected = box.cases(file);
  const std::vector<Record> first = box.records(file);
  REQUIRE(expected.size() == 12);
  for (const std::size_t size : {whole.size() / 3, whole.find('\n', whole.size() / 2) + 1,
                                 whole.size() - 3, whole.size() - 1, std::size_t{0}}) {
    box.write(file, whole.substr(0, size));
    REQUIRE(box.sweep("t.tns u.tns --resume -o " + file).code == 0);
    CHECK(box.cases(file) == expected);
    CHECK_FALSE(parse_results(box.read(file), file).is_torn);
    if (size == 0) continue;
    CHECK(box.records(file)[0].compute_ms == first[0].compute_ms);
    CHECK(box.records(file)[0].samples_ms == first[0].samples_ms);
    if (size > whole.size() / 2) CHECK(box.records(file)[11].checksum == first[11].checksum);
  }
}

TEST_CASE("a run resumes after a full disk") {
  const BatchBox box;
  const std::string file = GENERATE("r.csv", "r.json");
  const Outcome full = box.sweep("t.tns u.tns -o " + file, "ulimit -f 6; ");
  CHECK((full.code == 4 && has(full.err, "cannot write")));
  CHECK((!box.cases(file).empty() && box.cases(file).size() < 12));
  CHECK(box.sweep("t.tns u.tns --resume -o " + file).code == 0);
  box.sweep("t.tns u.tns -o unbroken.csv");
  CHECK(box.cases(file) == box.cases("unbroken.csv"));
}

TEST_CASE("resuming loads no finished tensor, and tries a bad one again") {
  const BatchBox box;
  const std::string run =
      "spbench run --variant reference --samples 1 --resume -o r.csv t.tns late.tns";
  CHECK(box.shell(run).code == 2);
  CHECK(box.cases("r.csv") ==
        std::multiset<std::string>{"late/spmv/csr/reference/t1 not ok", "t/spmv/csr/reference/t1"});
  CHECK(box.shell(run + " --dry-run").out == "late/spmv/csr/reference/t1\n");
  CHECK(box.shell("mv t.tns late.tns; " + run).code == 0);
  CHECK(box.cases("r.csv") ==
        std::multiset<std::string>{"late/spmv/csr/reference/t1", "t/spmv/csr/reference/t1"});
  const std::string done = box.read("r.csv");
  CHECK(box.shell("rm late.tns; " + run).code == 0);
  CHECK(box.read("r.csv") == done);

  box.sweep("u.tns missing.tns -o each.csv");
  CHECK(box.sweep("u.tns missing.tns --resume -o each.csv", "cp u.tns missing.tns; ").code == 0);
  CHECK(box.cases("each.csv").size() == 12);
}

TEST_CASE("resuming keeps other records, and refuses what would spoil the file") {
  const BatchBox box;
  box.sweep("t.tns -o r.csv");
  CHECK(box.sweep("u.tns --resume -o r.csv").code == 0);
  CHECK(box.cases("r.csv").size() == 12);
  box.write("t.tns", std::string(clean) + "3 1 1 5\n");
  CHECK(has(box.sweep("t.tns --k 3 --resume -o r.csv").err, "the tensor's file changed"));

  box.write("notes.csv", "name,status,mine\na,ok,1\n");
  CHECK(has(box.sweep("t.tns --resume -o notes.csv").err, "the field 'mine'"));
  CHECK(has(box.sweep("t.tns --resume -o r.csv --emit json").err, "--emit csv"));
  for (const char* output : {"", "-o r.md"})
    CHECK(has(box.sweep(fmt::format("t.tns --resume {}", output)).err, "--resume needs"));
  for (const char* run : {"t.tns --shard 1/2 -o r.csv", "t.tns -o r.csv"})
    CHECK(has(box.sweep(run, "exec 9>.r.csv.lock; flock 9; ").err, "another run is writing it"));
}

TEST_CASE("a batch spares what an earlier run wrote") {
  const BatchBox box;
  box.sweep("t.tns --write-result y.tns -o r.csv");
  const std::string first_result = box.read("y.tns");
  box.write("u.tns", "1 1 1 7\n");
  CHECK(box.sweep("u.tns --write-result y.tns --resume -o r.csv", "truncate -s -1 r.csv; ").code ==
        0);
  CHECK(box.cases("r.csv").size() == 12);
  CHECK(box.read("y.tns") == first_result);
  CHECK(box.sweep("t.tns --shard 9/9 -o r.csv").code == 0);
  CHECK(box.cases("r.csv").size() == 12);
}

TEST_CASE("one table's bad operand does not end the sweep") {
  const BatchBox box;
  box.write("c.toml",
            "variant = 'reference'\nsamples = 1\n[[tensor]]\ntns = 't.tns'\nx = "
            "'none'\n[[tensor]]\ntns = 'u.tns'\n");
  CHECK(box.shell("spbench run --config c.toml -o r.csv").code == 2);
  CHECK(box.cases("r.csv") == std::multiset<std::string>{"t/spmv/csr/reference/t1/x=none not ok",
                                                         "u/spmv/csr/reference/t1"});
}

TEST_CASE("the shards share every case out once, with the fewest loads") {
  const BatchBox box;
  box.sweep("t.tns u.tns -o all.csv");
  for (const std::size_t count : {2U, 5U, 14U}) {
    std::multiset<std::string> cases;
    std::size_t loads = 0;
    for (std::size_t index = 1; index <= count; ++index) {
      REQUIRE(box.sweep(fmt::format("t.tns u.tns --shard {}/{} -o s.csv", index, count),
                        "rm -f s.csv; ")
                  .code == 0);
      cases.merge(box.cases("s.csv"));
      std::set<std::string> tensors;
      for (const Record& record : box.records("s.csv")) tensors.insert(record.tensor);
      loads += tensors.size();
    }
    CHECK(cases == box.cases("all.csv"));
    CHECK(loads == std::min<std::size_t>(count, 12));
  }
  for (const char* shard : {"0/2", "3/2", "2", "1/0"})
    CHECK(box.sweep(fmt::format("t.tns --shard {}", shard)).code == 2);
}

TEST_CASE("shards are balanced by the catalogue's sizes") {
  const std::vector<double> weights{presumed_entries("nips"), presumed_entries("patents"),
                                    presumed_entries("uber")};
  const auto light = deal_inputs(weights, {2, 2});
  CHECK((light[0] && !light[1] && light[2]));
  CHECK(deal_inputs(weights, {3, 6})[1].value_or(Shard{}).count == 4);
}

TEST_CASE("a config's options yield to a tensor's, and those to the command line") {
  const BatchBox box;
  const std::string config = R"(variant = "rows"
threads = [1]
cold = true
tns = "t.tns"
[[tensor]]
tns = "t.tns"
col_modes = 1
cold = false
k = [2, 3]
)";
  CHECK(box.listed(config) ==
        "t/spmv/csr/rows/t1/cold=1\nt/spmm/csr/rows/t1/col-modes=1/k=2\nt/spmm/csr/rows/t1/"
        "col-modes=1/k=3\n");
  CHECK(
      box.listed(config, "--k 4 u.tns --variant merge --transpose-b") ==
      "t/spmm/csr/merge/t1/cold=1/k=4/transpose-b=1\nu/spmm/csr/merge/t1/cold=1/k=4/transpose-b=1\n"
      "t/spmm/csr/merge/t1/col-modes=1/k=4/transpose-b=1\n");
  CHECK_FALSE(has(box.listed(config, "--cold=false"), "cold"));
  CHECK(box.listed("\xef\xbb\xbf" + replace_all(config, "\n", "\r\n")) == box.listed(config));

  box.shell("mkdir sub; cp t.tns 'sub/a,b.tns'");
  box.write(
      "sub/c.toml",
      "output = 'r.json'\nvariant = 'reference'\nmin-time = 0.0\n[[tensor]]\ntns = 'a,b.tns'\n");
  CHECK(box.shell("spbench run --config sub/c.toml").code == 0);
  CHECK(box.cases("r.json") == std::multiset<std::string>{"a,b/spmv/csr/reference/t1"});
}

TEST_CASE("a bad config is refused with its line") {
  const BatchBox box;
  const std::vector<std::pair<std::string, std::string>> faults{
      {"tns = 't.tns'\nthreds = 2", "c.toml:2: 'threds' is not an option"},
      {"tns = 't.tns'\n\ndtype = 'f65'", "c.toml:3: --dtype: 'f65' is not one of"},
      {"cold = 1", "c.toml:1: cold takes true or false"},
      {"seed = [1, 2]", "c.toml:1: seed takes one value"},
      {"tns = t.tns", "c.toml:1: "},
      {"[tensor]\ntns = 't.tns'", "[[tensor]]"},
      {"[[tensor]]\nk = 2", "c.toml:1: this [[tensor]] has no tns"},
      {"[[tensor]]\ntns = 't.tns'\nemit = 'csv'", "c.toml:3: emit is for the whole run"},
      {"tns = 't.tns'\n[[tensor]]\ntns = 't.tns'\nsamples = 3", "is asked for twice"},
      {"k = 2", "no tensor was given"}};
  for (const auto& [config, message] : faults) {
    const std::string outcome = box.listed(config);
    INFO(outcome);
    CHECK((outcome.starts_with("2 ") && has(outcome, message)));
  }
}

TEST_CASE("the suites list their cases without making or fetching anything") {
  const BatchBox box;
  const auto listed = [&](const char* suite) {
    return box
        .shell(fmt::format("export SPBENCH_DATA=d; spbench run --dry-run --threads 1 --config {}",
                           suite))
        .out;
  };
  CHECK(has(listed("varmatmul --emit varmatmul"),
            "vast-2015-mc1-5d/spmv/levels/levels/t1/duplicates=first/modes=1,2\n"));
  CHECK(has(listed("large"), "reddit-2015/spmv/slim/slim/t1\n"));
  CHECK(has(listed("small"), "uber/spmm/sell/sell/t1\n"));
  CHECK(has(listed("offline"), "synthetic-nell-2-0.03/spmv/csr/rows/t1\n"));
  CHECK(box.shell("test -e d").code == 1);
  CHECK(has(box.shell("export SPBENCH_DATA=d; spbench info synthetic:nips:0.0001 --emit json").out,
            "\"nnz\":310,"));
}

TEST_CASE("the man page and the completion follow the options") {
  const Sandbox box;
  const std::string page = box.shell("spbench doc man").out;
  CHECK((has(page, "\\-\\-shard I/N") && has(page, ".SH \"spbench gate\"")));
  box.shell("spbench doc bash-completion -o c.bash");
  const auto completed = [&](const std::string& line) {
    return box
        .shell(fmt::format(
            R"(bash -c '. ./c.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _spbench; echo "${{COMPREPLY[*]}}"' - {})",
            line))
        .out;
  };
  CHECK(completed("spbench fe") == "fetch\n");
  CHECK(completed("spbench run --res") == "--resume\n");
  CHECK(completed("spbench run --format csr,sl") == "csr,slim\n");
  CHECK(completed("spbench run --layout ''") == "row col\n");
  CHECK(completed("spbench fetch nip") == "nips\n");
  CHECK(completed("spbench run --tns t") == "\n");
}

}  // namespace spbench::test
