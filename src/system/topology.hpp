#pragma once

#include <cstdint>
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
  };

  std::string cpu_model;
  std::vector<Core> cores;                 ///< Neighbours are adjacent.
  std::vector<std::uint64_t> cache_bytes;  ///< The first core's data caches, from L1 up.

  /// Read on the first call, which must come before anything is pinned.
  static const Topology& current();
  /// As the calling thread is confined now.
  static Topology read();

  int core_count() const { return static_cast<int>(cores.size()); }

  /// 1, 2, 4 and so on, one socket, and every core.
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

}  // namespace spbench
