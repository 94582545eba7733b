#include "system/topology.hpp"

#include <hwloc.h>
#include <omp.h>

#include <algorithm>
#include <memory>
#include <set>

#include "spbench/error.hpp"

namespace spbench {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap new_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

hwloc_topology_t machine() {
  static const auto loaded = [] {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0 || hwloc_topology_load(topology) != 0) {
      throw ResourceError("cannot read the machine's topology");
    }
    return std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>(
        topology, hwloc_topology_destroy);
  }();
  return loaded.get();
}

/// When OpenMP pins, it has already narrowed the main thread's mask, and only its places tell.
CpuList allowed_cpus() {
  if (!openmp_pins_threads()) return thread_affinity();
  CpuList cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    CpuList ids(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    cpus.insert(cpus.end(), ids.begin(), ids.end());
  }
  return cpus;
}

std::string model_of(hwloc_obj_t cpu) {
  for (hwloc_obj_t object = cpu; object != nullptr; object = object->parent) {
    if (const char* model = hwloc_obj_get_info_by_name(object, "CPUModel")) return model;
    // Arm has no model name, only the numbers of the maker and the design.
    const char* maker = hwloc_obj_get_info_by_name(object, "CPUImplementer");
    const char* part = hwloc_obj_get_info_by_name(object, "CPUPart");
    if (maker != nullptr && part != nullptr) return std::string("Arm ") + maker + "/" + part;
  }
  return "unknown";
}

std::vector<std::uint64_t> caches_above(hwloc_obj_t cpu) {
  std::vector<std::uint64_t> sizes;
  for (hwloc_obj_t object = cpu; object != nullptr; object = object->parent) {
    if (hwloc_obj_type_is_dcache(object->type) != 0) sizes.push_back(object->attr->cache.size);
  }
  return sizes;
}

}  // namespace

Topology Topology::read() {
  const CpuList allowed = allowed_cpus();
  Topology topology;
  hwloc_obj_t last_core = nullptr;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(machine(), HWLOC_OBJ_PU, cpu)) != nullptr) {
    const auto id = static_cast<int>(cpu->os_index);
    if (std::ranges::find(allowed, id) == allowed.end()) continue;
    if (topology.cores.empty()) {
      topology.cpu_model = model_of(cpu);
      topology.cache_bytes = caches_above(cpu);
    }
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine(), HWLOC_OBJ_CORE, cpu);
    if (core == nullptr || core != last_core) {
      hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(machine(), HWLOC_OBJ_PACKAGE, cpu);
      topology.cores.push_back(
          {socket == nullptr ? 0 : static_cast<int>(socket->logical_index), {}});
    }
    topology.cores.back().cpus.push_back(id);
    last_core = core;
  }
  if (topology.cores.empty()) throw ResourceError("cannot tell which CPUs this process may use");
  return topology;
}

const Topology& Topology::current() {
  static const Topology topology = read();
  return topology;
}

std::vector<int> Topology::default_thread_counts() const {
  const auto on_first_socket = std::ranges::count(cores, cores.front().socket, &Core::socket);
  std::set<int> counts{static_cast<int>(on_first_socket), core_count()};
  for (int count = 1; count < on_first_socket; count *= 2) counts.insert(count);
  return {counts.begin(), counts.end()};
}

CpuList Topology::place(int threads, Binding binding) const {
  const auto count = static_cast<std::size_t>(threads);
  const bool spread = binding == Binding::spread && count < cores.size();
  CpuList cpus;
  for (std::size_t thread = 0; thread < count; ++thread) {
    const Core& core = cores[spread ? thread * cores.size() / count : thread % cores.size()];
    cpus.push_back(core.cpus[thread / cores.size() % core.cpus.size()]);
  }
  return cpus;
}

int Topology::core_of(int cpu) const {
  const auto core = std::ranges::find_if(
      cores, [&](const Core& candidate) { return std::ranges::count(candidate.cpus, cpu) > 0; });
  return core == cores.end() ? -1 : static_cast<int>(core - cores.begin());
}

bool openmp_pins_threads() {
  return omp_get_proc_bind() != omp_proc_bind_false && omp_get_num_places() > 0;
}

CpuList thread_affinity() {
  const Bitmap mask = new_bitmap();
  if (hwloc_get_cpubind(machine(), mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
    hwloc_bitmap_fill(mask.get());
  }
  hwloc_bitmap_and(mask.get(), mask.get(), hwloc_topology_get_topology_cpuset(machine()));
  CpuList cpus;
  for (int cpu = -1; (cpu = hwloc_bitmap_next(mask.get(), cpu)) != -1;) cpus.push_back(cpu);
  return cpus;
}

void set_thread_affinity(const CpuList& cpus) {
  const Bitmap mask = new_bitmap();
  for (const int cpu : cpus) hwloc_bitmap_set(mask.get(), static_cast<unsigned>(cpu));
  hwloc_set_cpubind(machine(), mask.get(), HWLOC_CPUBIND_THREAD);
}

}  // namespace spbench
