#include <filesystem>

#include "base/system/cache.hpp"
#include "base/system/memory.hpp"
#include "base/system/output_file.hpp"
#include "base/system/parallel.hpp"
#include "base/system/system_memory.hpp"
#include "base/system/team.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

TEST_CASE("words split and join as in a shell") {
  CHECK(split_words(R"( -O2  "a b" 'c"d' e\ f "" $HOME)") ==
        Words{"-O2", "a b", "c\"d", "e f", "", "$HOME"});
  CHECK(has(error_of([] { split_words("'open"); }), "not closed"));
  const Words awkward{"plain", "it's", "", "a b;$(c)", "back\\slash"};
  CHECK(split_words(join_words(awkward)) == awkward);
}

TEST_CASE("numbers and users' text are spelt for people") {
  CHECK(with_commas(1002003) == "1,002,003");
  CHECK(human_bytes(1536) == "1.5 KiB");
  CHECK(printable("a\033[2Jb") == "a\\x1b[2Jb");
}

TEST_CASE("the budget refuses before allocating, and gets back what is freed") {
  const Index before = memory::in_use();
  memory::set_limit(before + (4 << 20));
  {
    const Bytes held(3 << 20);
    CHECK(has(error_of([] { const Bytes more(2 << 20); }), "--memory-limit is"));
    CHECK(memory::in_use() == before + held.size());
  }
  CHECK(error_of([] { const Bytes more(4 << 20); }) == "no error");
  memory::set_limit(std::nullopt);
}

TEST_CASE("the available memory respects an ancestor's cgroup limit") {
  const ScratchFolder root;
  const auto put = [&](const fs::path& file, const std::string& text) {
    fs::create_directories((root.path() / file).parent_path());
    write_file(root.path() / file, text);
  };
  constexpr Index mib = 1 << 20;
  put("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable: 4194304 kB\n");
  CHECK(available_memory(root.path()) == (4096 - 128) * mib);
  SECTION("version 2") {
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/job/memory.max", std::to_string(1100 * mib));
    put("sys/fs/cgroup/job/memory.stat", "file 999\nanon " + std::to_string(76 * mib));
  }
  SECTION("version 1") {
    put("proc/self/cgroup", "5:cpu:/\n4:memory:/job/step\n");
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", std::to_string(1024 * mib));
  }
  CHECK(available_memory(root.path()) == (1024 - 80) * mib);
}

TEST_CASE("a parallel loop reports its earliest failure") {
  const Workers workers(4);
  const auto fail_from_seven = [](Index i) {
    if (i >= 7) throw InputError(std::to_string(i));
  };
  CHECK(error_of([&] { parallel_for(100, fail_from_seven); }) == "7");
}

TEST_CASE("threads are placed a core each before any shares") {
  Topology machine;
  for (int core = 0; core < 12; ++core) machine.cores.push_back({core / 6, {core, core + 12}});
  CHECK(machine.default_thread_counts() == std::vector{1, 2, 4, 6, 12});
  CHECK(machine.place(3, Binding::close) == CpuList{0, 1, 2});
  CHECK(machine.place(2, Binding::spread) == CpuList{0, 6});
  CHECK(machine.place(14, Binding::close).back() == 13);
}

TEST_CASE("a team pins its threads, notices a lost pin, and restores the mask") {
  if (!has_part("an OpenMP that does not pin threads", !openmp_pins_threads())) return;
  const CpuList before = thread_affinity();
  {
    const Team team(2, Binding::close);
    CpuList pins(2, -1);
    team.run([&](int part) {
      if (thread_affinity().size() == 1) pins[static_cast<Index>(part)] = thread_affinity().front();
    });
    CHECK(pins == Topology::current().place(2, Binding::close));
    CHECK_FALSE(team.placement_fault());
    set_thread_affinity(before);
    CHECK(team.placement_fault().has_value() == (before.size() > 1));
  }
  CHECK(thread_affinity() == before);
}

TEST_CASE("an output file replaces the old one only when published") {
  const ScratchFolder folder;
  const std::string path = folder.path() / "out";
  const std::string link = folder.path() / "link";
  write_file(path, "old");
  fs::create_symlink(path, link);
  OutputFile(path).write("abandoned");
  CHECK(read_file(path) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 2);

  OutputFile file(link);
  file.write("new");
  file.publish();
  file.write("er");
  CHECK(read_file(path) == "newer");
  CHECK(fs::is_symlink(link));
  CHECK(would_overwrite(link, path));
  CHECK_FALSE(would_overwrite("/dev/null", "/dev/null"));
}

}  // namespace spbench::test
