#include "base/system/team.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <vector>

#include "base/interruption.hpp"
#include "base/wording.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

/// OpenMP ends the process if it cannot start a thread, so plain threads try first.
void require_threads(int threads) {
  static std::atomic<int> most_started = 1;
  if (threads <= most_started) return;
  std::mutex gate;
  std::vector<std::jthread> started;
  const std::scoped_lock closed(gate);
  try {
    for (int i = 1; i < threads; ++i)
      started.emplace_back([&] { const std::scoped_lock wait(gate); });
  } catch (const std::system_error& error) {
    throw ResourceError(fmt::format("cannot start {} threads: {}", threads, error.what()));
  }
  most_started = threads;
}

/// Lets a signal handler run on a thread whose own stack has overflowed.
class SignalStack {
 public:
  SignalStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
    memory_.resize(std::size_t{1} << 16);
    stack = {memory_.data(), 0, memory_.size()};
    sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    const stack_t none{nullptr, SS_DISABLE, 0};
    if (!memory_.empty()) sigaltstack(&none, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  std::vector<char> memory_;
};

}  // namespace

Team::Team(int threads, Binding binding)
    : size_(threads), original_default_size_(omp_get_max_threads()) {
  require_threads(threads);
  const Topology& topology = Topology::current();
  omp_set_dynamic(0);
  int granted = 0;
  // This region also starts the workers, before there is a pin for them to inherit.
#pragma omp parallel num_threads(threads) reduction(+ : granted)
  {
    ++granted;
    float_mode_.apply();
    static thread_local const SignalStack signal_stack;
  }
  if (granted != threads) {
    throw ResourceError(
        fmt::format("OpenMP grants {} of {} threads; see OMP_THREAD_LIMIT", granted, threads));
  }
  omp_set_num_threads(threads);
  if (binding == Binding::none || openmp_pins_threads() ||
      (binding == Binding::close && !topology.pins(threads)))
    return;
  original_affinity_ = thread_affinity();
  pins_ = topology.place(threads, binding);
  run([&](int part) { set_thread_affinity({pins_[static_cast<std::size_t>(part)]}); });
}

Team::~Team() {
  omp_set_num_threads(original_default_size_);
#pragma omp parallel num_threads(size_)
  {
    float_mode_.apply();
    if (!pins_.empty()) set_thread_affinity(original_affinity_);
  }
}

void Team::run(const std::function<void(int)>& body) const {
  stop_if_asked();
  std::vector<std::exception_ptr> failures(static_cast<std::size_t>(size_));
  const Caller caller = own_caller();
#pragma omp parallel num_threads(size_)
  try {
    own_caller() = caller;
    body(omp_get_thread_num());
  } catch (...) {
    failures[static_cast<std::size_t>(omp_get_thread_num())] = std::current_exception();
  }
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void Team::run_shares(Index count, const std::function<void(Range)>& body) const {
  run([&](int part) { body(share(count, static_cast<Index>(part), static_cast<Index>(size_))); });
}

bool Team::keeps_pins() const {
  std::atomic<bool> kept{true};
  run([&](int part) {
    if (!pins_.empty() && thread_affinity() != CpuList{pins_[static_cast<std::size_t>(part)]})
      kept = false;
  });
  return kept;
}

std::optional<std::string> Team::placement_fault() const {
  if (!keeps_pins()) return "threads did not stay pinned; --bind none asks for no pinning";
  std::vector<CpuList> masks(static_cast<std::size_t>(size_));
  run([&](int part) { masks[static_cast<std::size_t>(part)] = thread_affinity(); });

  const Topology& topology = Topology::current();
  std::set<int> taken_cores;
  for (const CpuList& mask : masks) {
    std::set<int> cores;
    for (const int cpu : mask) cores.insert(topology.core_of(cpu));
    const bool is_taken = cores.size() == 1 && !taken_cores.insert(*cores.begin()).second;
    if (is_taken && size_ <= topology.core_count()) {
      return "threads shared a core while another was free; check OMP_PLACES and OMP_PROC_BIND";
    }
  }
  return std::nullopt;
}

void fill_bytes(const Team& team, Bytes& bytes, unsigned char value) {
  team.run_shares(bytes.size(), [&](Range own) {
    std::fill_n(bytes.as<unsigned char>() + own.begin, own.size(), value);
  });
}

}  // namespace spbench
