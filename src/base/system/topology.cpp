#include "base/system/topology.hpp"

#include <hwloc.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "base/system/cgroup.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap new_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

using Machine = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

/// This one, if `xml` is null.
Machine load_machine(const char* xml) {
  hwloc_topology_t topology = nullptr;
  const bool has_started = hwloc_topology_init(&topology) == 0;
  Machine machine(topology, hwloc_topology_destroy);
  if (!has_started || (xml != nullptr && hwloc_topology_set_xml(topology, xml) != 0) ||
      hwloc_topology_load(topology) != 0)
    throw ResourceError("cannot read the machine's topology");
  return machine;
}

hwloc_topology_t this_machine() {
  static const Machine loaded = load_machine(nullptr);
  return loaded.get();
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

struct CoreKind {
  Bitmap cpus = new_bitmap();
  std::map<std::string, std::string> facts;
};

std::vector<CoreKind> kinds_of_core(hwloc_topology_t machine) {
  std::vector<CoreKind> kinds(
      static_cast<std::size_t>(std::max(hwloc_cpukinds_get_nr(machine, 0), 0)));
  for (unsigned i = 0; i < kinds.size(); ++i) {
    unsigned count = 0;
    hwloc_info_s* facts = nullptr;
    hwloc_cpukinds_get_info(machine, i, kinds[i].cpus.get(), nullptr, &count, &facts, 0);
    for (const hwloc_info_s& fact : std::span(facts, count)) kinds[i].facts[fact.name] = fact.value;
  }
  return kinds;
}

// hwloc also makes a kind of the cores that merely boost a little higher, so only Intel's name for
// a small core, or a wide gap in speed, counts.
Bitmap efficiency_cpus(hwloc_topology_t machine) {
  constexpr double widest_gap_among_equals = 0.8;
  std::vector<CoreKind> kinds = kinds_of_core(machine);
  Bitmap slow = new_bitmap();
  for (CoreKind& kind : kinds) {
    bool is_slow = kind.facts["CoreType"] == "IntelAtom";
    for (const char* measure : {"LinuxCapacity", "FrequencyMaxMHz"}) {
      const auto speed = [&](CoreKind& one) {
        return std::strtod(one.facts[measure].c_str(), nullptr);
      };
      for (CoreKind& other : kinds)
        is_slow =
            is_slow || (speed(kind) > 0 && speed(kind) < widest_gap_among_equals * speed(other));
    }
    if (is_slow) hwloc_bitmap_or(slow.get(), slow.get(), kind.cpus.get());
  }
  return slow;
}

void read_cores(hwloc_topology_t machine, const CpuList& allowed, Topology& topology) {
  const Bitmap slow = efficiency_cpus(machine);
  hwloc_obj_t last_core = nullptr;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, cpu)) != nullptr) {
    const auto id = static_cast<int>(cpu->os_index);
    if (std::ranges::find(allowed, id) == allowed.end()) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_CORE, cpu);
    if (core == nullptr || core != last_core) {
      hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_PACKAGE, cpu);
      topology.cores.push_back({socket == nullptr ? 0 : static_cast<int>(socket->logical_index),
                                {},
                                hwloc_bitmap_isset(slow.get(), cpu->os_index) != 0});
    }
    topology.cores.back().cpus.push_back(id);
    last_core = core;
  }
  std::stable_partition(topology.cores.begin(), topology.cores.end(),
                        [](const Topology::Core& core) { return !core.is_efficiency_core; });
}

Topology describe_machine(hwloc_topology_t machine, const CpuList& allowed,
                          const std::filesystem::path& root) {
  Topology topology;
  read_cores(machine, allowed, topology);
  if (topology.cores.empty()) throw ResourceError("cannot tell which CPUs this process may use");
  hwloc_obj_t first = hwloc_get_pu_obj_by_os_index(
      machine, static_cast<unsigned>(topology.cores.front().cpus.front()));
  topology.cpu_model = model_of(first);
  topology.cache_bytes = caches_above(first);
  topology.cpu_quota = cgroup_cpu_quota(root);
  std::error_code ignored;
  const bool is_contained =
      topology.cpu_quota || std::filesystem::exists(root / ".dockerenv", ignored) ||
      std::filesystem::exists(root / "run/.containerenv", ignored) ||
      std::filesystem::exists(root / "var/run/secrets/kubernetes.io", ignored);
  // The complete set also has the CPUs that a cpuset hides, and those that are offline.
  const bool has_own_cpus =
      std::ssize(allowed) < hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(machine));
  topology.shares_host =
      is_contained && (!has_own_cpus || topology.most_threads() < topology.core_count());
  return topology;
}

}  // namespace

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

Topology Topology::read() { return describe_machine(this_machine(), allowed_cpus(), "/"); }

Topology Topology::read_saved(const std::filesystem::path& xml, const CpuList& allowed,
                              const std::filesystem::path& root) {
  return describe_machine(load_machine(xml.c_str()).get(), allowed, root);
}

const Topology& Topology::current() {
  static const Topology topology = read();
  return topology;
}

int Topology::performance_core_count() const {
  return static_cast<int>(std::ranges::count(cores, false, &Core::is_efficiency_core));
}

int Topology::most_threads() const {
  return static_cast<int>(std::clamp<double>(cpu_quota.value_or(core_count()), 1, core_count()));
}

std::vector<int> Topology::default_thread_counts() const {
  const auto on_first_socket = std::ranges::count(cores, cores.front().socket, &Core::socket);
  std::set<int> counts{static_cast<int>(on_first_socket), performance_core_count(), most_threads()};
  for (int count = 1; count < on_first_socket; count *= 2) counts.insert(count);
  return {counts.lower_bound(1), counts.upper_bound(most_threads())};
}

CpuList Topology::place(int threads, Binding binding) const {
  const auto count = static_cast<std::size_t>(threads);
  const auto room = static_cast<std::size_t>(
      threads <= performance_core_count() ? performance_core_count() : core_count());
  const bool spread = binding == Binding::spread && count < room;
  CpuList cpus;
  for (std::size_t thread = 0; thread < count; ++thread) {
    const Core& core = cores[spread ? thread * room / count : thread % cores.size()];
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
  if (hwloc_get_cpubind(this_machine(), mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
    hwloc_bitmap_fill(mask.get());
  }
  hwloc_bitmap_and(mask.get(), mask.get(), hwloc_topology_get_topology_cpuset(this_machine()));
  CpuList cpus;
  for (int cpu = -1; (cpu = hwloc_bitmap_next(mask.get(), cpu)) != -1;) cpus.push_back(cpu);
  return cpus;
}

void set_thread_affinity(const CpuList& cpus) {
  const Bitmap mask = new_bitmap();
  for (const int cpu : cpus) hwloc_bitmap_set(mask.get(), static_cast<unsigned>(cpu));
  hwloc_set_cpubind(this_machine(), mask.get(), HWLOC_CPUBIND_THREAD);
}

}  // namespace spbench
