// What bounds a case: the shares of its time, the threads' own times, and the counters.
#include <linux/perf_event.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "base/system/event_counters.hpp"
#include "base/system/on_threads.hpp"
#include "base/timing/thread_clock.hpp"
#include "results/bounds.hpp"
#include "support/c_plugin.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"

namespace spbench::test {
namespace {

/// A case of 10 ms.
Record limited(double limit_ms, std::optional<double> gather_ms, std::optional<double> waiting,
               double overhead = 0) {
  Record record = reported("a", "rows", 10);
  record.limit_ms = limit_ms;
  record.gather_limit_ms = gather_ms;
  record.waiting_share = waiting;
  if (waiting) record.overhead_share = overhead;
  return record;
}

std::string bound_of(const Record& record) { return split_time(record).value().verdict(); }

}  // namespace

TEST_CASE("the largest share of a call's time is what bounds it") {
  CHECK(bound_of(limited(9, 9.5, 0.02)) == "bytes streamed");
  CHECK(bound_of(limited(12, 11, 0.02)) == "bytes streamed");
  CHECK(bound_of(limited(2, 9, 0.02)) == "scattered reads");
  CHECK(bound_of(limited(3, 9, 0.45)) == "imbalance between threads");
  CHECK(bound_of(limited(9, 9, 0.05, 0.8)) == "overhead of threads");
  CHECK(bound_of(limited(1, 2, 0.1)) == "its own instructions");
  CHECK(bound_of(limited(1, {}, {})) == "its own instructions, or scattered reads, or imbalance");
  CHECK(bound_of(limited(800, 6, 0.1)) ==
        "its own instructions, or bytes streamed, or scattered reads");
  CHECK_FALSE(split_time(Record{}));

  const std::vector records{limited(3, 7, 0.2, 0.1)};
  CHECK(has(emitted("markdown", records, true),
            "| csr/rows | 2 | 20% | 40% | 20% | 10% | 10% | scattered reads |"));
  CHECK_FALSE(has(emitted("markdown", records), "bound by"));
}

TEST_CASE("the thread clock counts waiting at a barrier, and serial work, as waiting") {
  constexpr int pause_ms = 20;
  const auto pause_on = [&](int thread) {
    if (omp_get_thread_num() == thread)
      std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  };
  const auto start = [](const ThreadClock::Work& work) {
    on_threads(2, [&](int /*part*/) { work(); });
  };
  const Team team(2, Binding::none);
  double whole_ms = 0;
  const auto shares = ThreadClock::measure(2, [&] {
    const Stopwatch time;
    ThreadClock::running()->time_region(start, [&] {
      pause_on(0);
      ThreadClock::time_barrier([] {
#pragma omp barrier
      });
      pause_on(1);
    });
    pause_on(0);
    return whole_ms = time.elapsed_ms();
  });
  // Each of the three pauses makes one of two threads wait, and a busy machine only lengthens them.
  CHECK(shares.value().waiting * whole_ms > 1.2 * pause_ms);
  CHECK(shares.value().waiting + shares.value().overhead <= 1);
  CHECK(ThreadClock::running() == nullptr);
  CHECK_FALSE(ThreadClock::measure(2, [] { return 1.0; }));
}

TEST_CASE("a task that a thread does while it waits counts as work") {
  constexpr int pause_ms = 20;
  const Team team(2, Binding::none);
  double whole_ms = 0;
  const auto shares = ThreadClock::measure(2, [&] {
    const Stopwatch time;
    ThreadClock& clock = *ThreadClock::running();
    const auto do_task = [&] {
      if (omp_get_thread_num() == 1)
        clock.time_task([&] { std::this_thread::sleep_for(std::chrono::milliseconds(+pause_ms)); });
    };
    clock.time_region([](const ThreadClock::Work& work) { on_threads(2, [&](int) { work(); }); },
                      [&] { ThreadClock::time_barrier(do_task); });
    return whole_ms = time.elapsed_ms();
  });
  // The other thread has no work, so on average they wait for half of the pause.
  CHECK(shares.value().waiting * whole_ms > 0.3 * pause_ms);
}

TEST_CASE("a plugin's tasks, sections and fixed loops run as they should while they are timed") {
  const Sandbox box;
  const Outcome outcome = run_c_plugin(box, R"C(COMPUTE int sum = 0; \
_Pragma("omp parallel") _Pragma("omp single") { \
  _Pragma("omp taskloop shared(sum)") for (int i = 0; i < 9; ++i) __sync_add_and_fetch(&sum, i); \
  _Pragma("omp task shared(sum)") __sync_add_and_fetch(&sum, 100); \
  _Pragma("omp taskwait") } \
_Pragma("omp parallel for schedule(dynamic)") for (int i = 0; i < 4; ++i) __sync_add_and_fetch(&sum, 1000); \
_Pragma("omp parallel sections") { __sync_add_and_fetch(&sum, 10000); } \
if (sum != 14136) abort())C");
  CHECK(outcomes_in(outcome.out) == "rows ok, mine ok");
#ifndef __clang__
  CHECK(parse_results(outcome.out, "out").records.at(1).waiting_share);
#endif
}

TEST_CASE("a record has its threads' shares if they can be timed, and --explain shows them") {
  const Sandbox box;
  const Outcome serial = run_c_plugin(box, "UNUSED", "--emit json --explain");
  const std::vector<Record> records = parse_results(serial.out, "out").records;
  CHECK((records.at(0).waiting_share >= 0 && records.at(0).overhead_share > 0));
  CHECK_FALSE(records.at(1).waiting_share);
  CHECK(has(serial.err, "bound by"));
#ifndef __clang__
  const Outcome threaded =
      run_c_plugin(box, R"(COMPUTE _Pragma("omp parallel") { usleep(1); _Pragma("omp barrier") })"
                        " ");
  CHECK(parse_results(threaded.out, "out").records.at(1).overhead_share > 0);
#endif
}

TEST_CASE("--counters gives counts, or says why it cannot") {
  const Sandbox box;
  const Outcome counted = box.run("t.tns --variant reference --counters --emit json");
  const Record record = parse_results(counted.out, "out").records.at(0);
  CHECK((counted.code == 0 && record.status == Status::ok));
  CHECK((record.instructions > 0) != has(counted.err, "instructions"));

  Record shown = reported("a", "rows", 1);
  shown.cycles = 1234567;
  CHECK(has(emitted("markdown", {shown}), "| csr/rows | 2 | 1,234,567 |"));
}

TEST_CASE("a hybrid CPU counts an event on each kind of core, and adds the counts") {
  const Sandbox box;
  box.shell(
      "mkdir cpu_core cpu_atom uncore_imc software; echo 0-7 >cpu_core/cpus; echo 4 >cpu_core/type;"
      "echo 8-15 >cpu_atom/cpus; echo 10 >cpu_atom/type; echo 0 >uncore_imc/cpumask");
  const CountedEvent& instructions = hardware_events().at(1);
  CHECK(configs_for_cores(instructions, box.path("")) ==
        std::vector<std::uint64_t>{0x400000001, 0xa00000001});
  box.shell("rm -r cpu_atom");
  CHECK(configs_for_cores(instructions, box.path("")) == std::vector<std::uint64_t>{1});
  // The thread moved between the kinds, or stayed on one, or its event had to take turns.
  CHECK(whole_count({{30, 100, 75}, {5, 100, 25}}) == 35);
  CHECK(whole_count({{30, 100, 100}, {0, 100, 0}}) == 30);
  CHECK(whole_count({{30, 100, 50}}) == 60);
  CHECK_FALSE(whole_count({{0, 100, 0}}));
}

TEST_CASE("events are added over the threads, and divided among the calls") {
  // Linux counts page faults itself, so they need no hardware.
  const Team team(2, Binding::none);
  const EventCounters counters(
      {{"page faults", &Record::cycles, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}}, team);
  if (!has_part("perf_event_open", !counters.fault())) return;
  constexpr Index calls = 4;
  constexpr Index pages = 1000;
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto touch_new_pages = [&](int /*part*/) {
    void* memory =
        mmap(nullptr, pages * page_bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
    for (Index page = 0; page < pages; ++page)
      static_cast<volatile char*>(memory)[page * page_bytes] = 1;
    munmap(memory, pages * page_bytes);
  };
  Record record;
  counters.count(
      [&] {
        for (Index call = 0; call < calls; ++call) team.run(touch_new_pages);
        return calls;
      },
      record);
  CHECK((record.cycles >= 2 * pages && record.cycles < 3 * pages));
}

TEST_CASE(
    "a kernel and a plugin run from files that outlast the run, so a profiler finds their "
    "symbols") {
  const Sandbox box;
  write_c_plugin(
      box, "mine.c",
      R"(PREPARE char line[99]; sprintf(line, "grep -o '/.*so$' /proc/%d/maps >maps", getpid()); if (system(line)) abort())");
  REQUIRE(box.shell("export XDG_CACHE_HOME=$PWD/cache; " +
                    Sandbox::run_command("t.tns --format csr --threads 1 --plugin mine.c"))
              .code == 0);
  const Outcome named = box.shell("nm -C $(grep cache/spbench maps | sort -u)");
  CHECK((named.code == 0 && has(named.out, " compute") && has(named.out, "spbench::kernel")));
}

}  // namespace spbench::test
