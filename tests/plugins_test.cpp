#include <fmt/format.h>

#include <csignal>
#include <tuple>

#include "base/json_value.hpp"
#include "support/build_facts.hpp"
#include "support/c_plugin.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {

TEST_CASE("source refuses to print a starter that does not do what was asked") {
  const Sandbox box;
  for (const std::string options : {"--op sddmm", "--op mul", "--op spmv,cp", "--device cuda"}) {
    const Outcome refused = box.shell("spbench source --starter " + options);
    INFO(options);
    CHECK((refused.code == 2 && refused.out.empty() && has(refused.err, "starter")));
  }
  CHECK(has(box.shell("spbench source --starter --op cp").out, "SPBENCH_MTTKRP"));
  CHECK(has(box.shell("spbench source --starter --op spmm,gcn").out, "SPBENCH_SPMM"));
}

TEST_CASE("the starter runs as it is, last, and is ranked with its workload") {
  const Sandbox box;
  box.shell("spbench source --starter > mine.cpp");
  const Outcome outcome =
      box.run("t.tns --format slim --op spmv,spmm --threads 1,2 --plugin mine.cpp --emit json");
  CHECK(outcomes_in(outcome.out) ==
        "slim ok, slim ok, slim ok, slim ok, mine ok, mine ok, mine ok, mine ok");
  const Json records = Json::parse(outcome.out)["results"];
  CHECK(records[4]["name"] == "t/spmv/csr/mine/t1");
  CHECK(records[4]["compile_cached"] == false);
  CHECK(records[5]["compile_cached"] == true);

  const std::string table = box.run(
                                   "t.tns --format slim --op spmv,spmm --threads 1 --plugin "
                                   "x=mine.cpp --baseline x --emit table")
                                .out;
  CHECK(table.find(" x ") < table.find("spmm, f64"));
  CHECK_FALSE(has(table, "the run needs"));
  for (const char* options : {"--dtype i16 --values ones --k 130 --index 64",
                              "--dtype c64 --k 3 --layout col --transpose-b"}) {
    CHECK(
        outcomes_in(
            box.run(fmt::format("t.tns --plugin mine.cpp --variant mine --threads 2 --emit json {}",
                                options))
                .out) == "mine ok");
  }
}

TEST_CASE("a plugin may be built beforehand, or link a library") {
  const Sandbox box;
  box.write("answer.c", "int answer(void) { return 42; }");
  REQUIRE(box.shell(fmt::format(
                        "mkdir spbench lib && spbench source --plugin-header > spbench/plugin.h && "
                        "spbench source --starter > s.cpp && '{0}' -std=c++17 -I. -shared -fPIC "
                        "s.cpp -o built.so && "
                        "'{0}' -x c -shared -fPIC answer.c -o lib/libanswer.so",
                        test_compiler().path))
              .code == 0);
  const Outcome built = box.run(
      "t.tns --plugin built.so --variant built --k 5 --dtype f64,f32 --threads 1 --cxx "
      "/no/compiler --emit json");
  CHECK(outcomes_in(built.out) == "built ok, built skipped: it was built for another case");
  CHECK(Json::parse(built.out)["results"][0]["compile_ms"] == 0);
  CHECK(run_c_plugin(box, "PREPARE if (answer() != 42) abort()", "--plugin-flags '-Llib -lanswer'")
            .code == 0);
}

TEST_CASE("what a plugin reports, declines or gets wrong is in its record") {
  const Sandbox box;
  const Outcome chatty = run_c_plugin(box, "COMPUTE puts(\"debugging\")");
  CHECK(has(chatty.err, "debugging"));
  const Json record = Json::parse(chatty.out)["results"][1];
  CHECK(record["detail"] == "mood=good");
  CHECK(record["format_bytes"] == 77);

  const std::vector<std::tuple<std::string, int, std::string>> faults{
      {"PREPARE strcpy(plan->reason, \"too small\"); return SPBENCH_DECLINED", 4,
       "skipped: too small"},
      {"COMPUTE return SPBENCH_FAILED", 3, "failed: its compute returned 2"},
      {"COMPUTE return SPBENCH_OK", 3, "wrong: "},
      {"COMPUTE memset((void*)x, 0, 24)", 3, "wrong: "},
      {"COMPUTE misspelt", 3, "failed: the plugin did not compile:\nmine.c"},
      {"VERSION 99", 3, "failed: the plugin is for version 99"}};
  for (const auto& [macro, code, outcome] : faults) {
    const Outcome run = run_c_plugin(box, macro);
    INFO(run.err);
    CHECK(run.code == code);
    CHECK(outcomes_in(run.out).starts_with("rows ok, mine " + outcome));
  }
  CHECK(outcomes_in(run_c_plugin(box, "NONE", "--k 2 --emit json").out) ==
        "rows ok, mine skipped: it does not do spmm");
}

TEST_CASE("without a worker, a crash leaves a whole document that ends with a failed record") {
  const Sandbox box;
  const std::string segfault =
      fmt::format("mine failed: it crashed: Segmentation fault (signal {})", SIGSEGV);
  const std::string on_every_thread = "COMPUTE _Pragma(\"omp parallel\") raise(SIGSEGV)";
  const Outcome piped = run_c_plugin(box, on_every_thread, "--in-process --emit json");
  CHECK(piped.code == 3);
  CHECK(outcomes_in(piped.out) == "rows ok, " + segfault);
  CHECK(has(piped.err, "t/spmv/csr/mine/t2: failed: it crashed"));

  CHECK(run_c_plugin(box, on_every_thread, "--in-process --rounds 3 --seed 3 -o r.json").code == 3);
  CHECK(outcomes_in(box.read("r.json")) == "rows ok, " + segfault);
  CHECK(run_c_plugin(box, "PREPARE exit(0)", "--in-process -o r.json").code == 3);
  CHECK(outcomes_in(box.read("r.json")) == "rows ok, mine failed: it called exit()");
  CHECK(run_c_plugin(box, "RELEASE abort()", "--in-process --variant mine -o r.csv").code == 3);
  CHECK(box.read("r.csv").starts_with("name,"));
  CHECK(has(box.read("r.csv"), "failed,it crashed: Aborted"));
  CHECK(has(run_c_plugin(box, "RELEASE abort()", "--in-process --emit table").out,
            "Fastest: csr/rows"));
}

TEST_CASE("without a worker, resuming gets past the tensors on which a plugin crashes") {
  const Sandbox box;
  box.shell("cp t.tns u.tns; cp t.tns v.tns");
  for (int run = 0; run < 3; ++run)
    CHECK(run_c_plugin(box, "COMPUTE abort()", "u.tns v.tns --in-process --resume -o r.csv").code ==
          3);
  CHECK(box.shell("grep -c ,failed, r.csv").out == "3\n");
}

TEST_CASE("a plugin that cannot be used is refused before anything runs") {
  const Sandbox box;
  box.write("merge.cpp", "");
  box.write("q.a", "!<arch>\n");
  for (const auto& [arguments, message] :
       {std::pair{"--plugin gone.cpp", "gone.cpp: cannot open"},
        {"--plugin merge.cpp", "is taken; give another with --plugin NAME=FILE"},
        {"--plugin a/b=merge.cpp", "slash"},
        {"--plugin .", "regular file"},
        {"--plugin q.a", "static library"},
        {"--plugin m=merge.cpp -o merge.cpp", "would overwrite"},
        {"--plugin-flags=-lm", "needs a --plugin"},
        {"--baseline nobody", "there is no variant"}}) {
    const Outcome outcome = box.run(std::string("t.tns ") + arguments);
    INFO(outcome.err);
    CHECK(outcome.code == 2);
    CHECK(has(outcome.err, message));
  }
}

}  // namespace spbench::test
