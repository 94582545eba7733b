#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "spbench/options.hpp"

namespace spbench {

/// Logical CPUs, by the system's numbers.
using CpuList = std::vector<int>;

/// The part of the machine that the process may use.
struct Topology {
  struct Core {
    int socket = 0;
    CpuList cpus;
    bool is_efficiency_core = false;
  };

  std::string cpu_model;
  std::vector<Core> cores;  ///< Neighbours are adjacent, but efficiency cores come last.
  std::vector<std::uint64_t> cache_bytes;  ///< The first core's data caches, from L1 up.
  std::optional<double> cpu_quota;         ///< How many CPUs' worth of time a cgroup allows.
  /// It is in a container or under a quota, and has no cores of its own. Other containers then see
  /// the same first core.
  bool shares_host = false;

  /// Read on the first call, which must come before anything is pinned.
  static const Topology& current();
  /// As the calling thread is confined now.
  static Topology read();
  /// Of a machine that `lstopo` has saved as XML, with its proc and sys under `root`.
  static Topology read_saved(const std::filesystem::path& xml, const CpuList& allowed,
                             const std::filesystem::path& root);

  int core_count() const { return static_cast<int>(cores.size()); }

  int performance_core_count() const;

  /// What `--threads max` means: every core, or as many as the quota keeps busy.
  int most_threads() const;

  /// If not, the system is left to keep the threads off the cores that other containers use.
  bool pins(int threads) const { return !shares_host || threads >= core_count(); }

  /// 1, 2, 4 and so on, one socket, the performance cores, and `most_threads`.
  std::vector<int> default_thread_counts() const;

  /// A CPU for each thread. Threads share a core only when they outnumber the cores.
  CpuList place(int threads, Binding binding) const;

  /// The position in `cores` of the core that has `cpu`, or -1.
  int core_of(int cpu) const;
};

/// True if OMP_PROC_BIND or OMP_PLACES has handed the pinning to OpenMP.
bool openmp_pins_threads();

/// The CPUs on which the calling thread may run.
CpuList thread_affinity();

/// Does nothing where the system forbids it; `thread_affinity` tells.
void set_thread_affinity(const CpuList& cpus);

/// Those that the process may use. With OMP_PROC_BIND set, OpenMP has pinned the main thread at
/// start-up, so its own affinity is too narrow.
CpuList allowed_cpus();

}  // namespace spbench
