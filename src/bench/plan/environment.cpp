#include "bench/plan/environment.hpp"

#include <amd.h>
#include <archive.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <hwloc.h>
#include <sys/utsname.h>

#include <ctime>

#include "base/build_facts.hpp"
#include "base/index.hpp"
#include "base/system/topology.hpp"
#include "base/text.hpp"
#include "spbench/run.hpp"

namespace spbench {

std::string_view version() { return build_facts.version; }

Environment describe_environment(const Compiler& compiler) {
  utsname system{};
  uname(&system);
  const Topology& topology = Topology::current();
  return {.host = system.nodename,
          .cpu = topology.cpu_model,
          .cores = topology.core_count(),
          .cache_bytes = topology.cache_bytes,
          .compiler = compiler.fault() ? std::nullopt : std::optional(compiler.description()),
          .compiler_flags = compiler.flags(),
          .libraries = {{"openmp", std::to_string(_OPENMP)},
                        {"hwloc", HWLOC_VERSION},
                        {"amd", fmt::format("{}.{}.{}", AMD_MAIN_VERSION, AMD_SUB_VERSION,
                                            AMD_SUBSUB_VERSION)},
                        {"isa-l", std::string(build_facts.isal_version)},
                        {"fast_float", std::string(build_facts.fast_float_version)},
                        {"libarchive", ARCHIVE_VERSION_ONLY_STRING}},
          .version = std::string(version()),
          .time = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

void remark_on_cores(const Topology& topology, const std::set<int>& teams, Binding binding,
                     Observer& observer) {
  const int widest = *teams.rbegin();
  const int fast_cores = topology.performance_core_count();
  if (widest > topology.core_count()) {
    observer.on_warning(fmt::format(
        "{} threads outnumber the {} that this process may use; '--threads max' uses one thread "
        "per core",
        widest,
        counted(static_cast<Index>(topology.core_count()), "physical core", "physical cores")));
  } else if (widest > topology.cpu_quota.value_or(widest)) {
    observer.on_warning(fmt::format(
        "a CPU quota limits this process to the time of {:.3g} CPUs, so the times of cases on {} "
        "include pauses in which it is throttled",
        topology.cpu_quota.value_or(0), counted(static_cast<Index>(widest), "thread", "threads")));
  } else if (fast_cores > 0 && widest > fast_cores) {
    observer.on_note(
        fmt::format("cases on more than {} threads also use efficiency cores, for which the other "
                    "threads may wait",
                    fast_cores));
  }
  if (binding == Binding::close && !openmp_pins_threads() && !topology.pins(*teams.begin()) &&
      topology.cpu_quota) {
    observer.on_note(
        "threads are not pinned, since other containers may use the same cores; choose cores with "
        "taskset or --cpuset-cpus to pin them");
  }
}

}  // namespace spbench
