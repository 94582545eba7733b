// Runs 1 to 4 ranks on this machine, over shared memory and loopback.
#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <sstream>

#include "base/json_value.hpp"
#include "base/system/subprocess.hpp"
#include "base/text.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/cp_example.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

bool has_mpi() { return has_part("mpi", !mpi_launcher().empty()); }

/// The line's `launch N` starts spbench on N ranks. A hang ends as a failure.
Outcome with_launcher(const Sandbox& box, const std::string& line,
                      const std::string& transport = "vader") {
  return box.shell(fmt::format(
      R"(export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
           OMPI_MCA_btl=self,{} OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo \
           OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_orte_execute_quiet=1 \
           ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"
         launch() {{ timeout 300 '{}' -n "$@"; }}
         {})",
      transport, mpi_launcher(), line));
}

std::string spread_run(int ranks, const std::string& arguments) {
  const CompilerOptions compiler = test_compiler();
  return fmt::format("launch {} \"$program\" run --mpi --samples 1 {} {}", ranks,
                     join_words({"--cxx", compiler.path, "--cxxflags", compiler.flags}), arguments);
}

/// The results must match to the bit, since each row is summed in the same order.
void check_same_as_one_process(const Sandbox& box, int ranks, const std::string& arguments,
                               const std::string& pipe = "",
                               const std::string& transport = "vader") {
  INFO(ranks << " ranks: " << arguments);
  const std::string rest = " --variant reference --write-result - -o ";
  const Outcome alone =
      box.shell(pipe + "spbench run --samples 1 " + arguments + rest + "alone.json");
  const Outcome spread =
      with_launcher(box, pipe + spread_run(ranks, arguments + rest + "spread.json"), transport);
  INFO(spread.err);
  REQUIRE(alone.code == 0);
  REQUIRE(spread.code == 0);
  CHECK((spread.out == alone.out));
  const Json one = Json::parse(box.read("alone.json"))["results"][0];
  const Json all = Json::parse(box.read("spread.json"))["results"][0];
  for (const char* field : {"fingerprint", "dims", "nnz", "rows", "cols", "status"})
    CHECK(all[field] == one[field]);
  CHECK(all["ranks"] == ranks);
}

/// Of several chunks, unsorted, and with duplicates that lie far apart.
std::string shuffled_lines(Index count) {
  Random random(count);
  std::string text;
  for (Index i = 0; i < count; ++i) {
    for (const Index size : {60U, 70U, 300U}) text += fmt::format("{} ", 1 + random.below(size));
    text += fmt::format("{}\n", random.real());
  }
  return text;
}

std::size_t errors_in(const Outcome& outcome) {
  std::istringstream lines(outcome.err);
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) count += line.starts_with("error") ? 1U : 0U;
  return count;
}

}  // namespace

TEST_CASE("ranks give one process's answer for unsorted input, from any kind of source") {
  if (!has_mpi()) return;
  const Sandbox box;
  box.write("a.tns", shuffled_lines(70'000));
  box.shell(
      "gzip -k a.tns; echo Notes > README; tar czf a.tgz README a.tns; spbench convert a.tns "
      "a.bin");
  for (int ranks = 1; ranks <= 4; ++ranks) check_same_as_one_process(box, ranks, "a.tns");
  check_same_as_one_process(box, 3, "a.tns --duplicates last --k 3 --layout col", "", "tcp");
  check_same_as_one_process(box, 3, "a.tns.gz --duplicates first --col-modes 1,2");
  check_same_as_one_process(box, 2, "a.tgz --modes 1,3 --transpose-a --dtype f32");
  // Longer than one broadcast.
  check_same_as_one_process(box, 3, "- --values random --compact always",
                            "cat a.tns a.tns a.tns | ");
  check_same_as_one_process(box, 2, "a.bin --dtype c128 --transpose-b");
  check_same_as_one_process(box, 3, "a.tns --op sddmm --k 3");
}

TEST_CASE("a row may straddle the ranks, and the ranks may outnumber the rows") {
  if (!has_mpi()) return;
  const Sandbox box;
  std::string long_row = "1 1 5\n";
  for (int column = 1; column <= 500; ++column)
    long_row += fmt::format("4 {} 0.{}\n", column, column);
  box.write("long.tns", long_row + "9 2 1\n");
  box.write("zero.tns", "1 1 2\n2 2 3\n3 3 4\n3 0 5\n");
  box.write("vector.tns", "1 2\n5 3\n9 4\n");
  box.write("huge.tns", "1 1 1 7 2\n9000000000 9000000000 9000000000 5000000000 3\n");
  box.write("empty.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 0\n");
  box.write("dense.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n");
  box.write("hermitian.mtx",
            "%%MatrixMarket matrix coordinate complex hermitian\n3 3 2\n2 1 1 2\n3 1 0 -1\n");
  box.write("x", "5\n-2\n3\n");
  for (const char* arguments :
       {"long.tns", "zero.tns", "vector.tns", "vector.tns --transpose-a", "huge.tns",
        "huge.tns --transpose-a", "empty.mtx --compact never", "dense.mtx", "hermitian.mtx --x x"})
    check_same_as_one_process(box, 4, arguments);
}

TEST_CASE("every kernel runs unchanged on the ranks, and only the first prints") {
  if (!has_mpi()) return;
  const Sandbox box;
  box.write("a.tns", shuffled_lines(9000));
  const Outcome outcome = with_launcher(
      box,
      spread_run(3, "a.tns t.tns --variant all --k 2 --threads 2 --padding-limit 1e9 --emit json"));
  INFO(outcome.err);
  CHECK(outcome.code == 0);
  const Json records = Json::parse(outcome.out)["results"];
  CHECK(records[0]["name"] == "a/spmm/csr/reference/t1/k=2/ranks=3");
  CHECK(records.size() > 2 * own_kernels().size());
  for (const Json& record : records) {
    INFO(record.dump());
    if (record["status"] == "skipped") {
      CHECK((has(record["reason"], "1 thread only") || has(record["reason"], "not installed") ||
             has(record["reason"], "--python")));
      continue;
    }
    CHECK(record["status"] == "ok");
    CHECK(record["exchange_ms"] > 0);
    CHECK(record["exchange_ms"] <= record["compute_ms"]);
    CHECK(record["imbalance"] >= 1);
    if (record["tensor"] == "a") CHECK(record["imbalance"] < 1.01);
  }
}

TEST_CASE("the ranks take a config file, each flattening, and dense levels") {
  if (!has_mpi()) return;
  const Sandbox box;
  box.write("c.toml", "tns = \"t.tns\"\nlevels = [\"ddd\", \"sds\"]\ncol-modes = \"each\"\n");
  const std::string arguments = "--config c.toml --format levels --threads 1 --fill d --emit json";
  const Json alone = Json::parse(box.run(arguments).out)["results"];
  const Json spread = Json::parse(with_launcher(box, spread_run(2, arguments)).out)["results"];
  REQUIRE(spread.size() == 6);
  for (std::size_t i = 0; i < spread.size(); ++i) {
    CHECK(spread[i]["status"] == "ok");
    CHECK(spread[i]["checksum"] == alone[i]["checksum"]);
  }
}

TEST_CASE("an error on any rank ends them all, with one message") {
  if (!has_mpi()) return;
  const Sandbox box;
  const std::string good = shuffled_lines(50'000);
  box.write("bad.tns", good + "1 2 x 4\n" + good + "1 y 3 4\n");
  box.write("twice.tns", "1 1 1\n2 1 1\n3 1 1\n4 1 1\n4 1 2\n");
  box.shell("gzip -k bad.tns; head -c 9999 bad.tns.gz > cut.gz");
  const auto check_fails = [&](const std::string& line, int code, const char* cause) {
    const Outcome outcome = with_launcher(box, line);
    INFO(line << '\n' << outcome.err);
    CHECK(outcome.code == code);
    CHECK(errors_in(outcome) == 1);
    CHECK(has(outcome.err, cause));
  };
  check_fails(spread_run(3, "bad.tns"), 2, "bad.tns:50001: ");
  check_fails(spread_run(3, "bad.tns.gz"), 2, "bad.tns.gz:50001: ");
  check_fails(spread_run(3, "cut.gz"), 2, "cut.gz: ");
  check_fails(spread_run(3, "missing.tns"), 2, "cannot open");
  check_fails(spread_run(2, "twice.tns --duplicates error"), 2,
              "rank 1: twice.tns: the entry at (4, 1)");
  check_fails(spread_run(3, "t.tns --no-such-flag"), 2, "--no-such-flag");
  check_fails(spread_run(3, "t.tns --variant reference -o /dev/full"), 4, "/dev/full");
  check_fails(spread_run(2, "t.tns --op mul"), 4,
              "--mpi runs spmv, spmm, sddmm, mttkrp, cp, ttmc, tucker and cp-apr only");
  const std::string second = " : -n 1 \"$program\" run --mpi ";
  check_fails(spread_run(1, "t.tns --k 2") + second + "t.tns --k 3", 2, "other cases than rank 0");
  check_fails(spread_run(1, "bad.tns.gz --format coo") + second +
                  "bad.tns.gz --format coo --memory-limit 9K",
              4, "rank 1: ");
}

TEST_CASE("a kernel that is wrong, or fails, on one rank is so on all") {
  if (!has_mpi()) return;
  const Sandbox box;
  box.write("a.tns", "1 1 1\n2 2 7\n");
  box.write("mine.cpp", replace_all(box.shell("spbench source --starter").out, "+= values[entry] *",
                                    "+= (values[entry] == 7 ? 8 : values[entry]) *"));
  const Outcome wrong = with_launcher(box, spread_run(2, "a.tns --variant mine --plugin mine.cpp"));
  CHECK(wrong.code == 3);
  CHECK(has(wrong.out, "on rank 1, stored row 1 is"));
  box.write("mine.cpp", replace_all(box.read("mine.cpp"), "? 8 :", "? (__builtin_trap(), 8) :"));
  const Outcome crashed = with_launcher(
      box, spread_run(2, "a.tns --variant reference,mine --plugin mine.cpp -o r.json"));
  CHECK(crashed.code == 3);
  CHECK(errors_in(crashed) == 1);
  CHECK(has(Json::parse(box.read("r.json"))["results"][1]["reason"], "crashed on another rank"));

  box.write("a.tns", "1 1 1\n2 2 0.5\n");
  const Outcome skipped =
      with_launcher(box, spread_run(2, "a.tns --variant reference --dtype i32,f64"));
  CHECK(skipped.code == 0);
  CHECK(has(skipped.out, "rank 1: i32 cannot hold the value 0.5"));
}

TEST_CASE("ranks resume a batch, go on after a bad input, and pool their rounds") {
  if (!has_mpi()) return;
  const Sandbox box;
  const std::string rest = " --variant reference --rounds 2 --cold --resume -o r.json";
  CHECK(with_launcher(box, spread_run(2, "missing.tns t.tns" + rest)).code == 2);
  const Json first = Json::parse(box.read("r.json"))["results"][1];
  CHECK(first["samples"] == 2);
  box.write("missing.tns", clean);
  CHECK(with_launcher(box, spread_run(2, "missing.tns t.tns --write-result y.tns" + rest)).code ==
        0);
  const Json records = Json::parse(box.read("r.json"))["results"];
  REQUIRE(records.size() == 2);
  CHECK(records[0] == first);
  CHECK(records[1]["status"] == "ok");
}

TEST_CASE("ranks give one process's MTTKRP, also where some have no entry") {
  if (!has_mpi()) return;
  const Sandbox box;
  cp_examples()[1].write_to(box);
  // The factors and the values have few bits, so no order of summing rounds.
  const std::string rest =
      " --rank 3 --fill d --compact always --threads 2 --write-result - -o r.json";
  for (const auto& [ranks, arguments] :
       {std::pair{3, "x.tns --variant slim,csf-one"}, {4, "t.tns --format all --out-mode 2"}}) {
    const Outcome spread = with_launcher(box, spread_run(ranks, arguments + rest));
    INFO(spread.err);
    CHECK(spread.code == 0);
    const Json record = Json::parse(box.read("r.json"))["results"][0];
    CHECK(record["exchange_ms"] > 0);
    CHECK(record["exchange_ms"] < record["compute_ms"]);
    CHECK((spread.out == box.run(arguments + rest).out));
  }
}

TEST_CASE("ranks reach pyttb's fit, and write one model") {
  if (!has_mpi() || !has_openblas()) return;
  const Sandbox box;
  const CpExample example = cp_examples()[1];
  const Outcome spread = with_launcher(
      box, spread_run(
               3, example.write_to(box) + " --variant reference --write-result m.txt --emit json"));
  INFO(spread.err);
  REQUIRE(spread.code == 0);
  CHECK(std::abs(Json::parse(spread.out)["results"][0]["fit"].get<double>() - example.fit) < 1e-12);
  const auto fit_after = [&](const std::string& start, int iterations) {
    return Json::parse(
               box.run(
                      fmt::format("x.tns --dims 40,6,5,11 --rank 5 --variant reference --emit json "
                                  "--x {} --iterations {}",
                                  start, iterations))
                   .out)["results"][0]["fit"]
        .get<double>();
  };
  CHECK(std::abs(fit_after("m.txt", 1) - fit_after("start.txt", example.iterations + 1)) < 1e-12);
}

TEST_CASE("ranks reach one process's Tucker, Poisson and non-negative models") {
  if (!has_mpi() || !has_openblas()) return;
  const Sandbox box;
  box.write("a.tns", skewed_lines({200, 3, 14}, 900, small_count));
  const std::string run =
      "a.tns --op tucker,ttmc,cp-apr,cp --nonnegative --rank 4 --iterations 3 --variant reference "
      "--emit json --write-result ";
  const Outcome spread = with_launcher(box, spread_run(3, run + "spread.npz"));
  INFO(spread.err);
  REQUIRE(spread.code == 0);
  const Json all = Json::parse(spread.out)["results"];
  const Json one = Json::parse(box.run(run + "alone.npz").out)["results"];
  REQUIRE(all.size() == 4);
  for (const std::size_t i : {0U, 2U, 3U})
    CHECK(std::abs(all[i]["fit"].get<double>() - one[i]["fit"].get<double>()) < 1e-10);
  CHECK(all[1]["status"] == "ok");
  CHECK(has(box.read("spread.npz"), "factor_3.npy"));
}

TEST_CASE("the program links no MPI, and says how to get it") {
  CHECK_FALSE(has(run_process({"ldd", program_path()}).output, "mpi"));
  const Outcome alone = Sandbox().shell("cp \"$program\" bare && ./bare run --mpi t.tns");
  // An installed spbench lends its modules to any other.
  if (alone.code != 0) CHECK(has(alone.err, "built without MPI"));
}

TEST_CASE("ranks agree with one process on graphs, on .npz and on both triangles") {
  if (!has_mpi()) return;
  const Sandbox box;
  constexpr Index count = 50000;
  std::string path_edges;
  std::string upper;
  std::string metis = fmt::format("{} {}\n2\n", count + 1, count);
  for (Index i = 1; i <= count; ++i) {
    path_edges += fmt::format("{} {}\n", i + 1, i);
    if (i % 2 == 0) upper += fmt::format("{} {}\n", i, i + 1);
    metis += i < count ? fmt::format("{} {}\n", i, i + 2) : fmt::format("{}\n", i);
  }
  box.write("pairs.txt", path_edges);
  box.write("path.graph", metis);
  box.write("both.mtx",
            fmt::format("%%MatrixMarket matrix coordinate pattern symmetric\n{0} {0} {1}\n{2}{3}",
                        count + 1, count / 2 * 3, path_edges, upper));
  REQUIRE(box.shell("spbench convert both.mtx both.npz && gzip -k pairs.txt").code == 0);
  for (const char* file : {"pairs.txt.gz", "path.graph", "both.mtx", "both.npz"})
    check_same_as_one_process(box, 3, file);
  const std::string rest = "both.mtx --variant reference --k 2 -o r.json --write-result ";
  box.run(rest + "alone.npy");
  CHECK(with_launcher(box, spread_run(3, rest + "spread.npy")).code == 0);
  CHECK(box.read("alone.npy").size() == 128 + (count + 1) * 16);
  CHECK((box.read("spread.npy") == box.read("alone.npy")));
}

TEST_CASE("the launcher of another MPI is refused") {
  if (!has_mpi()) return;
  const Outcome outcome = with_launcher(Sandbox(), "export PMI_SIZE=2; spbench run --mpi t.tns");
  CHECK(outcome.code == 4);
  CHECK(has(outcome.err, "the launcher started 2 processes"));
}

TEST_CASE("ranks share their sparse probes, and resume alike after a change") {
  if (!has_mpi()) return;
  const Sandbox box;
  const std::string run =
      spread_run(3, "long.tns --op spmv,mttkrp --k 2 --dtype f32 --format coo --resume -o r.csv");
  for (const std::string seed : {"1", "2"}) {
    const Outcome outcome = with_launcher(
        box, "spbench gen --dims 2,5000 --fill d -o long.tns --seed " + seed + " && " += run);
    INFO(outcome.err);
    CHECK(outcome.code == 0);
    CHECK(has(outcome.err, "the tensor's file changed") == (seed == "2"));
    CHECK(box.shell("grep -c ,ok, r.csv").out == "2\n");
  }
}

}  // namespace spbench::test
