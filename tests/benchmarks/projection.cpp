// Projects how the kernels would scale to more cores than this machine has:
//
//     scripts/build.sh projection && OMP_WAIT_POLICY=passive build/projection nips.tns uber.tns
//
// It runs each piece of work on many threads, and takes each thread's CPU time between barriers.
// With a core for every thread, such a stretch would last as long as its busiest thread works. That
// shows serial steps, imbalance and work that grows with the threads. It leaves out the memory's
// bandwidth, the barriers' own cost and NUMA, so a real machine will do worse.
#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "algorithms/cp/als.hpp"
#include "algorithms/cp_apr/cp_apr.hpp"
#include "algorithms/tucker/hooi.hpp"
#include "api/tensor_data.hpp"
#include "bench/check/harness.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/poisson/poisson.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "kernels/registry.hpp"
#include "spbench/tensor.hpp"

namespace spbench {
namespace {

using Work = std::function<void()>;

double cpu_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// One thread's CPU time in each stretch of a parallel region.
struct Lane {
  std::vector<double> stretches_ms;
  double began_ms = 0;

  void begin() { began_ms = cpu_ms(); }
  void end() { stretches_ms.push_back(cpu_ms() - began_ms); }
};

thread_local Lane* own_lane = nullptr;
/// For each stretch so far, the time of each thread. Serial code is a stretch with one thread.
std::vector<std::vector<double>> stretches;
double serial_since_ms = 0;

void end_serial_stretch() { stretches.push_back({cpu_ms() - serial_since_ms}); }

struct Region {
  void (*body)(void*);
  void* data;
  std::vector<Lane> lanes;

  static void run(void* self) {
    Region& region = *static_cast<Region*>(self);
    own_lane = &region.lanes.at(static_cast<std::size_t>(omp_get_thread_num()));
    own_lane->begin();
    region.body(region.data);
    own_lane->end();
    own_lane = nullptr;
  }

  void add_stretches() const {
    for (std::size_t i = 0; i < lanes.front().stretches_ms.size(); ++i) {
      std::vector<double>& times = stretches.emplace_back();
      for (const Lane& lane : lanes) {
        if (i < lane.stretches_ms.size()) times.push_back(lane.stretches_ms[i]);
      }
    }
  }
};

/// Each thread does the same in every try, and counts with its best. Otherwise the busiest of many
/// threads would be whichever the system had interrupted.
double project(
    const Work& work, int tries = 7, const Work& before = [] {}) {
  std::vector<std::vector<double>> best;
  for (int attempt = 0; attempt < tries; ++attempt) {
    before();
    stretches.clear();
    serial_since_ms = cpu_ms();
    work();
    end_serial_stretch();
    if (best.size() != stretches.size()) best = stretches;
    for (std::size_t i = 0; i < best.size(); ++i) {
      for (std::size_t thread = 0; thread < best[i].size(); ++thread)
        best[i][thread] = std::min(best[i][thread], stretches[i].at(thread));
    }
  }
  double ms = 0;
  for (const std::vector<double>& times : best) ms += std::ranges::max(times);
  return ms;
}

/// Milliseconds by the name of the work.
using Times = std::map<std::string, double>;

// Threads that take work from a shared counter would not share it on two cores, so that is off.
Problem problem_for(Index k, int threads) {
  return {.k = k, .threads = threads, .parameters = {{"slim-tune", "steal:off+tasks_a_thread:1"}}};
}

double project_calls(const std::shared_ptr<Kernel>& kernel, const Team& team) {
  KeptReferences none;
  Harness harness(kernel, none, "");
  harness.allocate_results(team);
  harness.write_operands(*make_filled_operands(Fill::random, 1), team);
  return project([&] { harness.call_all(); });
}

/// Every try is of the second iteration, so all take the same steps.
template <class Method>
double project_iteration(DimensionTree& tree, const Team& team) {
  FactorExchange alone(*tree.input.tensor, tree.problem);
  Factors factors(tree, alone);
  Method method(factors, {.inner_iterations = 10});
  method.start_from(*make_filled_operands(Fill::random, 1), team);
  return project([&] { method.iterate(); }, 5,
                 [&] {
                   method.restart();
                   method.iterate();
                 });
}

void project_matrix(const Matrix& matrix, const Compiler& compiler, const Team& team,
                    Times& times) {
  const Variant& slim = *find_variant("slim", cpu_kernels()).variant;
  for (const Primitive* primitive : {&spmv_primitive(), &spmm_primitive()}) {
    const Problem problem = problem_for(primitive->has_width ? 16 : 1, team.size());
    const auto plan = [&] { return plan_kernel(slim, *primitive, {matrix}, problem, team); };
    times[std::string(primitive->name)] = project_calls(prepare_kernel(plan(), compiler), team);
    if (!primitive->has_width)
      times["packing for spmv"] = project([&] { plan().packed->pack(team); }, 3);
  }
}

void project_tensor(const Matrix& matrix, const Compiler& compiler, const Team& team,
                    Times& times) {
  const Variant& slim = *find_variant("slim", cpu_kernels(SparseKind::tensor)).variant;
  Problem problem = problem_for(32, team.size());
  problem.drops_empty_slices = true;
  const SparseInput input = mttkrp_primitive().input_from(matrix, problem, team);
  const auto plan = [&](const SparseInput& own_input, const Problem& own_problem) {
    return plan_kernel(slim, mttkrp_primitive(), own_input, own_problem, team);
  };
  times["packing for mttkrp"] = project([&] { plan(input, problem).packed->pack(team); }, 3);
  times["mttkrp"] = project_calls(prepare_kernel(plan(input, problem), compiler), team);

  DimensionTree tree(
      input, problem,
      DimensionTree::groups_for(slim, mttkrp_primitive(), *input.tensor, problem, team),
      [&](const auto& work) { work(team); },
      [&](const DimensionTree::Branch& branch) {
        return prepare_kernel(plan(branch.input, branch.problem), compiler);
      });
  times["cp"] = project_iteration<als::CpAls>(tree, team);

  const auto tree_for = [&](const Primitive& primitive, Index rank) {
    problem.k = rank;
    primitive.fit_to(problem, matrix.sizes);
    return DimensionTree(
        prepare_kernel(plan_kernel(slim, primitive, input, problem, team), compiler));
  };
  DimensionTree for_poisson = tree_for(poisson_primitive(), 16);
  times["cp-apr"] = project_iteration<apr::CpApr>(for_poisson, team);
  DimensionTree for_tucker = tree_for(ttmc_primitive(), 10);
  times["ttmc"] = project_calls(for_tucker.branches().front().kernel, team);
  times["tucker"] = project_iteration<hooi::Hooi>(for_tucker, team);
}

void print_projections(const char* path, const Compiler& compiler) {
  const Tensor tensor = load(path);
  const Matrix& matrix = tensor.contents()->matrix;
  std::map<int, Times> by_threads;
  for (const int threads : {2, 16, 64, 128}) {
    const Team team(threads, Binding::none);
    project_matrix(matrix, compiler, team, by_threads[threads]);
    project_tensor(matrix, compiler, team, by_threads[threads]);
  }
  for (const auto& [work, ms_on_two] : by_threads[2]) {
    fmt::print("| {} | {} | {:.2f} |", path, work, ms_on_two);
    for (const int threads : {16, 64, 128})
      fmt::print(" {:.0f}% |", 200 * ms_on_two / threads / by_threads[threads][work]);
    fmt::print("\n");
  }
}

template <class Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace
}  // namespace spbench

// GCC's OpenMP runtime is entered through these two.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
  using namespace spbench;
  static auto* const start = next_definition<decltype(GOMP_parallel)>("GOMP_parallel");
  if (own_lane != nullptr) return start(body, data, threads, flags);
  end_serial_stretch();
  Region region{
      body, data,
      std::vector<Lane>(threads > 0 ? threads : static_cast<unsigned>(omp_get_max_threads()))};
  start(Region::run, &region, threads, flags);
  region.add_stretches();
  region.lanes.clear();
  serial_since_ms = cpu_ms();
}

extern "C" void GOMP_barrier() {
  using namespace spbench;
  static auto* const wait = next_definition<void()>("GOMP_barrier");
  if (own_lane != nullptr) own_lane->end();
  wait();
  if (own_lane != nullptr) own_lane->begin();
}
// NOLINTEND(readability-identifier-naming)

int main(int count, char** words) try {
  const spbench::Compiler compiler({});
  fmt::print("| Tensor | Work | ms on 2 threads | Efficiency on 16 | 64 | 128 |\n");
  fmt::print("| --- | --- | ---: | ---: | ---: | ---: |\n");
  for (const char* path : std::span(words + 1, words + count))
    spbench::print_projections(path, compiler);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "projection: {}\n", error.what());
  return 1;
}
