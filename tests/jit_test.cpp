#include <cstdlib>
#include <filesystem>

#include "api/own_thread.hpp"
#include "base/system/cache.hpp"
#include "kernels/jit/compiler.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {

namespace fs = std::filesystem;

TEST_CASE("the kernel cache") {
  const ScratchFolder home;
  setenv("XDG_CACHE_HOME", home.path().c_str(), 1);
  const fs::path cache = home.path() / "spbench" / "kernels";
  const std::string source = "extern \"C\" const int answer = ANSWER;";
  const auto answer = [](const Module& module) {
    return *static_cast<const int*>(module.symbol("answer"));
  };
  const Compiler compiler(test_compiler("-DANSWER=1"));
  CHECK_FALSE(compiler.compile(source).cached());

  SECTION("is private, and keyed on the source and the flags") {
    CHECK(fs::status(cache).permissions() == fs::perms::owner_all);
    CHECK(compiler.compile(source).cached());
    CHECK_FALSE(compiler.compile(source + ' ').cached());
    CHECK(answer(Compiler(test_compiler("-DANSWER=2")).compile(source)) == 2);
  }
  SECTION("replaces a damaged entry") {
    write_file(fs::directory_iterator(cache)->path(), "");
    CHECK(answer(compiler.compile(source)) == 1);
    CHECK(compiler.compile(source).cached());
  }
  SECTION("is not trusted if others may write in it") {
    fs::permissions(cache, fs::perms::all);
    const Compiler wary(test_compiler("-DANSWER=1"));
    CHECK(has(wary.cache_fault().value_or(""), "other users"));
    CHECK_FALSE(wary.compile(source).cached());
  }
  SECTION("passes on the compiler's words") {
    CHECK(has(error_of([&] { compiler.compile("int x = undeclared_name;"); }), "undeclared_name"));
  }
}

TEST_CASE("a compiler that does not work is a fault to report, not a failure") {
  CHECK(has(Compiler({"/no/such/compiler", "", false}).fault().value_or(""), "/no/such/compiler"));
  CHECK_THROWS_AS(Compiler(test_compiler("--no-such-flag")), InputError);
  CHECK(Compiler({"true", "", false}).fault());
}

TEST_CASE("a target in the user's flags replaces the native one") {
  CHECK(Compiler({"true", "-march=old", false}).flags().back() == "-march=old");
  CHECK(Compiler({"true", "-march=old", false}).flags().size() ==
        Compiler({"true", "", false}).flags().size());
}

TEST_CASE("a cache that is cut, deleted or unwritable costs only a compilation") {
  const ScratchFolder home;
  setenv("XDG_CACHE_HOME", home.path().c_str(), 1);
  const fs::path cache = home.path() / "spbench" / "kernels";
  const Compiler compiler(test_compiler());
  const auto is_cached = [&] {
    const Module module = compiler.compile("extern \"C\" const int answer = 42;");
    CHECK(*static_cast<const int*>(module.symbol("answer")) == 42);
    return module.cached();
  };
  CHECK_FALSE(is_cached());
  const fs::path entry = fs::directory_iterator(cache)->path();
  fs::resize_file(entry, fs::file_size(entry) / 3);
  CHECK_FALSE(is_cached());
  CHECK(is_cached());
  fs::remove_all(cache.parent_path());
  CHECK_FALSE(is_cached());
  CHECK(is_cached());
  fs::remove_all(cache.parent_path());
  write_file(cache.parent_path(), "in the way");
  CHECK_FALSE(is_cached());
}

TEST_CASE("kernels are compiled elsewhere if TMPDIR and the cache are missing, full or noexec") {
  const Sandbox box;
  box.shell("spbench source --starter > mine.cpp; mkdir small");
  const auto runs_after = [&](const std::string& opening, const std::string& closing) {
    box.write("run.sh",
              "export TMPDIR=$PWD/small/ XDG_CACHE_HOME=$PWD/small\nspbench() { \"$program\" "
              "\"$@\"; }\n" +
                  Sandbox::run_command("t.tns --variant rows,mine --plugin mine.cpp --threads 1") +
                  " | grep -c ,ok,");
    CHECK(box.shell("export program; " + opening + " sh run.sh" + closing).out == "2\n");
  };
  runs_after("rmdir small && touch small &&", "");
  const std::string mount =
      "rm small; mkdir small; unshare --map-root-user --mount mount -t tmpfs none small";
  if (!has_part("the right to mount a file system", box.shell(mount).code == 0)) return;
  for (const std::string options : {"noexec", "size=8k"}) {
    runs_after(
        "unshare --map-root-user --mount sh -c 'mount -t tmpfs -o " + options + " none small &&",
        "'");
  }
}

TEST_CASE("an interrupted call of the library stops its compiler") {
  const Sandbox box;
  box.write("slow",
            "#!/bin/sh\ncd \"$(dirname \"$0\")\"; echo $$ >id; mv id pid; exec sleep 100000\n");
  box.shell("chmod +x slow");
  const auto interrupt = [&] {
    if (std::filesystem::exists(box.path("pid"))) throw InputError("Ctrl-C");
  };
  const auto compile = [&] { const Compiler compiler({box.path("slow"), "", false}); };
  CHECK(error_of([&] { api::on_own_thread(interrupt, 1, compile); }) == "Ctrl-C");
  CHECK(box.shell("kill -0 $(cat pid)").code != 0);
}

}  // namespace spbench::test
