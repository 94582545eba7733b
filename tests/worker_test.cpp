// A kernel that crashes, hangs or meddles costs its own case and no other.
#include <fmt/format.h>
#include <unistd.h>

#include "base/json_value.hpp"
#include "spbench/run.hpp"
#include "support/build_facts.hpp"
#include "support/c_plugin.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {
namespace {

/// The sanitizer would turn the signal into an exit code.
constexpr const char* plain_signals = "export ASAN_OPTIONS=\"$ASAN_OPTIONS:handle_segv=0\"; ";

/// `bad` has the macro, and `good` runs after it.
Outcome run_bad_and_good(const Sandbox& box, const std::string& macro, const std::string& arguments,
                         const std::string& before = "") {
  write_c_plugin(box, "bad.c", macro);
  write_c_plugin(box, "good.c", "NONE");
  return box.shell(plain_signals + before +
                   Sandbox::run_command("--variant reference,bad,good --plugin bad.c --plugin "
                                        "good.c --threads 1 --emit json " +
                                        arguments));
}

/// Waits until the process whose number is in the file has gone, or is only waiting to be reaped.
bool ends_soon(const Sandbox& box, const std::string& file) {
  return box.shell(fmt::format(R"(test -s {0} && for try in $(seq 600); do
                                    grep -qs '^State:.[^Z]' /proc/$(cat {0})/status || exit 0
                                    sleep 0.1
                                  done; exit 1)",
                               file))
             .code == 0;
}

}  // namespace

TEST_CASE("however a kernel ends its process, the cases after it still run") {
  const Sandbox box;
  box.write("u.tns", clean);
  for (const auto& [macro, reason] :
       {std::pair{"COMPUTE _Pragma(\"omp parallel\") raise(SIGSEGV)",
                  "it crashed: Segmentation fault (signal 11)"},
        {"PREPARE _exit(0)", "it ended the process with exit code 0"},
        {"RELEASE raise(SIGKILL)",
         "it was killed (signal 9), as the system also does when memory runs out"}}) {
    const Outcome outcome = run_bad_and_good(box, macro, "t.tns u.tns");
    INFO(outcome.err);
    CHECK(outcome.code == 3);
    CHECK(outcomes_in(outcome.out) ==
          fmt::format(
              "reference ok, bad failed: {0}, good ok, reference ok, bad failed: {0}, good ok",
              reason));
  }
}

TEST_CASE("a crash in a later round keeps the other cases' rounds, on every flattening") {
  const Sandbox box;
  const Outcome outcome =
      run_bad_and_good(box, "PREPARE static int rounds; if (++rounds == 2) abort()",
                       "t.tns --rounds 3 --col-modes each");
  CHECK(outcome.code == 3);
  const Json records = Json::parse(outcome.out)["results"];
  REQUIRE(records.size() == 9);
  for (const Json& record : records)
    CHECK((record["variant"] == "bad" ? record["status"] == "failed" : record["samples"] == 3));
}

TEST_CASE("a timeout stops an endless kernel, and a resumed run gets past it again") {
  const Sandbox box;
  const std::string endless = "COMPUTE for (;;) pause()";
  const std::string arguments = "t.tns --timeout 0.5 --resume -o r.json --plugin built=bad.so";
  // Built beforehand, so that the outcome does not depend on the compiler's speed.
  write_c_plugin(box, "bad.c", endless);
  REQUIRE(
      box.shell(fmt::format("mkdir spbench && spbench source --plugin-header > spbench/plugin.h "
                            "&& '{}' -x c -I. -shared -fPIC bad.c -o bad.so",
                            test_compiler().path))
          .code == 0);
  for (const char* mode : {"", " --in-process"}) {
    CHECK(box.run(arguments + " --variant built --threads 1" + mode).code == 3);
    CHECK(outcomes_in(box.read("r.json")) ==
          "built failed: it took longer than the --timeout of 0.5 s");
  }
  CHECK(has(box.run("t.tns --timeout 0").err, "--timeout must be"));
}

TEST_CASE("a compiler that hangs is stopped, with what it has started") {
  const Sandbox box;
  box.write("cxx", R"(#!/bin/sh
                      case "$*" in *-dM*|*--version*) test -z "$ALWAYS" && echo __cplusplus && exit; esac
                      sleep 1000 & echo $! > sleeper; wait)");
  const std::string run =
      "spbench run t.tns --cxx ./cxx --timeout 2 --variant rows --threads 1 --emit json";
  const Outcome compiling = box.shell("chmod +x cxx; " + run);
  CHECK(compiling.code == 3);
  CHECK(outcomes_in(compiling.out) == "rows failed: it took longer than the --timeout of 2 s");
  CHECK(ends_soon(box, "sleeper"));
  CHECK(has(box.shell("export ALWAYS=1; " + run).err, "gave no answer"));
  CHECK(ends_soon(box, "sleeper"));
}

TEST_CASE("no worker outlives its supervisor") {
  const Sandbox box;
  const Outcome outcome = run_c_plugin(
      box,
      R"(COMPUTE FILE* file = fopen("worker", "w"); fprintf(file, "%d", getpid()); fclose(file); )"
      "kill(getppid(), SIGKILL); for (;;) pause()");
  CHECK(outcome.code == 128 + 9);
  CHECK(ends_soon(box, "worker"));
}

TEST_CASE("a crash as the worker exits is reported, and spoils no record") {
  const Sandbox box;
  const Outcome outcome = run_bad_and_good(box, "PREPARE atexit(abort)", "t.tns");
  CHECK(outcome.code == 3);
  CHECK(outcomes_in(outcome.out) == "reference ok, bad ok, good ok");
  CHECK(has(outcome.err, "failed as it exited"));
}

TEST_CASE("a pipe runs as a file does, until a crash leaves its other cases without it") {
  const Sandbox box;
  CHECK(outcomes_in(run_bad_and_good(box, "NONE", "-", "cat t.tns | ").out) ==
        "reference ok, bad ok, good ok");
  const Outcome piped = run_bad_and_good(box, "COMPUTE abort()", "- t.tns", "cat t.tns | ");
  CHECK(piped.code == 3);
  CHECK(has(outcomes_in(piped.out), "good skipped: stdin: a pipe cannot be read again"));
  CHECK(outcomes_in(piped.out).ends_with("good ok"));
  CHECK(
      outcomes_in(run_bad_and_good(box, "COMPUTE abort()", "- < t.tns").out).ends_with("good ok"));
}

TEST_CASE("a kernel's floating-point mode does not reach the next case") {
  const Sandbox box;
  box.write("tiny.tns", "1 1 3e-308\n2 2 3e-308\n");
  const std::string meddle = "_Pragma(\"omp parallel\") fesetround(FE_UPWARD)";
  const std::string refuse =
      "int is_upward = 0; _Pragma(\"omp parallel reduction(|: is_upward)\") is_upward = "
      "fegetround() == FE_UPWARD; if (is_upward) return SPBENCH_FAILED";
  write_c_plugin(box, "first.c", fmt::format("COMPUTE {0}\n#define RELEASE {0}", meddle));
  write_c_plugin(box, "second.c", "PREPARE " + refuse);
  CHECK(outcomes_in(box.run("t.tns --plugin first.c --plugin second.c --variant first,second "
                            "--threads 2 --emit json")
                        .out) == "first ok, second ok");
  const Outcome flushed = box.run(
      "t.tns tiny.tns --plugin second.c --plugin-flags=-ffast-math --variant rows,second "
      "--threads 1 --emit json");
  const Json later = Json::parse(flushed.out)["results"][2];
  CHECK(later["status"] == "ok");
  CHECK(later["checksum"] != 0);
}

TEST_CASE("the worker may use every core that OpenMP was told to bind to") {
  const Sandbox box;
  const std::string count_places = "PREPARE sprintf(plan->detail, \"%d\", omp_get_num_places())";
  write_c_plugin(box, "mine.c", count_places);
  const auto places = [&](const std::string& mode) {
    return Json::parse(box.shell("export OMP_PROC_BIND=true; " +
                                 Sandbox::run_command("t.tns --plugin mine.c --variant mine "
                                                      "--threads 1 --emit json" +
                                                      mode))
                           .out)["results"][0]["detail"];
  };
  CHECK(places("") == places(" --in-process"));
}

TEST_CASE("the library runs a plugin in its caller's process") {
  struct Watcher : Collector {
    void on_case_start(const std::string& name, std::size_t, std::size_t) override {
      messages += name + ' ';
    }
    void on_matrix_done() override { messages += "done"; }
  };
  const Sandbox box;
  write_c_plugin(box, "mine.c", "PREPARE sprintf(plan->detail, \"%d\", getpid())");
  RunOptions options;
  options.inputs = {box.path("t.tns")};
  options.plugins = {{"", box.path("mine.c")}};
  options.variants = {"reference", "mine"};
  options.threads = {1};
  options.sampling.samples = 1;
  options.compiler = test_compiler();
  Watcher watcher;
  run(options, watcher);
  CHECK(watcher.messages == "t/spmv/csr/reference/t1 t/spmv/csr/mine/t1 done");
  REQUIRE(watcher.records.size() == 2);
  CHECK(watcher.records[1].detail == std::to_string(getpid()));
}

}  // namespace spbench::test
