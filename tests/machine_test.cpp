// Machines that are shared, limited or of unequal cores, from saved topologies and cgroup trees.
#include <fmt/format.h>

#include <filesystem>
#include <numeric>

#include "base/system/system_memory.hpp"
#include "bench/plan/environment.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

struct SavedMachine {
  ScratchFolder root;

  void put(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root.path() / file).parent_path());
    write_file(root.path() / file, text);
  }

  /// Each saved topology has eight cores, of one CPU each.
  Topology topology(const std::string& name, std::size_t allowed_cpus = 8) const {
    CpuList allowed(allowed_cpus);
    std::iota(allowed.begin(), allowed.end(), 0);
    return Topology::read_saved(source_folder() / "tests/data" / (name + ".xml"), allowed,
                                root.path());
  }
};

std::string remarks_on(const Topology& topology, int threads) {
  Collector collector;
  remark_on_cores(topology, {threads}, Binding::close, collector);
  return collector.messages;
}

}  // namespace

TEST_CASE("a CPU quota limits max and the default sweep, and a case past it gets a warning") {
  const SavedMachine machine;
  SECTION("version 2, on an ancestor") {
    machine.put("proc/self/cgroup", "0::/pod/box\n");
    machine.put("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
    machine.put("sys/fs/cgroup/pod/cpu.max", "350000 100000\n");
  }
  SECTION("version 1, where a container's own group is the top of the mount") {
    machine.put("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n");
    machine.put("sys/fs/cgroup/cpu/docker/cpu.cfs_quota_us", "-1\n");
    machine.put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "175000\n");
    machine.put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  }
  const Topology topology = machine.topology("favoured-cores");
  CHECK(topology.most_threads() == 3);
  CHECK(topology.default_thread_counts() == std::vector{1, 2, 3});
  CHECK(has(remarks_on(topology, 4), "the time of 3.5 CPUs"));
  CHECK_FALSE(has(remarks_on(topology, 3), "quota"));
  CHECK(has(remarks_on(topology, 3), "threads are not pinned"));
  CHECK(machine.topology("favoured-cores", 2).pins(1));
}

TEST_CASE("a container pins its threads only on cores of its own") {
  const SavedMachine machine;
  CHECK(machine.topology("favoured-cores").pins(1));
  machine.put(".dockerenv", "");
  CHECK_FALSE(machine.topology("favoured-cores").pins(1));
  CHECK(machine.topology("favoured-cores").pins(8));
  CHECK(machine.topology("favoured-cores", 4).pins(1));
}

TEST_CASE("performance cores are filled first, and cores that only boost higher count as equal") {
  const SavedMachine machine;
  for (const char* name : {"hybrid-intel", "hybrid-arm"}) {
    const Topology hybrid = machine.topology(name);
    CHECK(hybrid.default_thread_counts() == std::vector{1, 2, 3, 4, 8});
    CHECK(hybrid.place(4, Binding::close) == CpuList{5, 6, 7, 0});
    CHECK(hybrid.place(2, Binding::spread) == CpuList{5, 6});
    CHECK(remarks_on(hybrid, 3).empty());
    CHECK(has(remarks_on(hybrid, 4), "more than 3 threads also use efficiency cores"));
    CHECK(machine.topology(name, 2).default_thread_counts() == std::vector{1, 2});
  }
  CHECK(machine.topology("favoured-cores").performance_core_count() == 8);
}

TEST_CASE("the memory budget heeds memory.high and the pages of a tmpfs") {
  constexpr Index mib = 1 << 20;
  const SavedMachine machine;
  SECTION("version 2") {
    machine.put("proc/self/cgroup", "0::/job\n");
    machine.put("sys/fs/cgroup/job/memory.max", std::to_string(9000 * mib));
    machine.put("sys/fs/cgroup/job/memory.high", std::to_string(1524 * mib));
    machine.put(
        "sys/fs/cgroup/job/memory.stat",
        fmt::format("anon {}\nfile {}\nshmem {}\nshmem_thp 0\n", 100 * mib, 900 * mib, 400 * mib));
  }
  SECTION("version 1") {
    machine.put("proc/self/cgroup", "4:memory:/\n");
    machine.put("sys/fs/cgroup/memory/memory.limit_in_bytes", std::to_string(1524 * mib));
    machine.put("sys/fs/cgroup/memory/memory.stat",
                fmt::format("shmem 1\ntotal_rss {}\ntotal_shmem {}\n", 100 * mib, 400 * mib));
  }
  CHECK(available_memory(machine.root.path()) == (1024 - 80) * mib);
}

// A sanitizer maps terabytes, and keeps what is freed.
TEST_CASE("tight limits on memory hold, and end in a refusal") {
  if (!has_part("a build without sanitizers", !has(test_compiler().flags, "sanitize"))) return;
  const Sandbox box;
  const std::string peak =
      "python3 -c 'import resource, subprocess, sys; subprocess.run(sys.argv[1:]); "
      "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)' ";
  const Outcome repeated =
      box.shell("yes '2 1 1\n1 1 1' | head -n 40000000 | OMP_NUM_THREADS=2 " + peak +
                "\"$program\" run - --variant reference --memory-limit 50M");
  CHECK(has(repeated.err, "--memory-limit is"));
  CHECK(std::stoi(repeated.out) < 110);
}

TEST_CASE("a tight limit on address space ends in a refusal, and not in OpenBLAS") {
  if (!has_part("a build without sanitizers", !has(test_compiler().flags, "sanitize"))) return;
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("g.tns", "1 2 1\n2 1 1\n");
  CHECK(
      box.shell("ulimit -v 204800; timeout 120 \"$program\" run g.tns --op gcn --variant reference")
          .code == 4);
}

}  // namespace spbench::test
