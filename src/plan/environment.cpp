#include "plan/environment.hpp"

#include <amd.h>
#include <archive.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <hwloc.h>
#include <sys/utsname.h>

#include <ctime>

#include "base/build_facts.hpp"
#include "spbench/run.hpp"
#include "system/topology.hpp"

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

}  // namespace spbench
