#include "bench/limits/limits.hpp"

#include <algorithm>
#include <utility>

#include "bench/limits/passes.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"

namespace spbench {

LimitTimer::LimitTimer(const Kernel& kernel, Compiler compiler, Evict evict, KeptPasses& kept)
    : kernel_(kernel), compiler_(std::move(compiler)), evict_(std::move(evict)), kept_(kept) {}

std::optional<double> LimitTimer::take_turn(const Traffic& traffic) {
  const std::vector<TimeCalls> ways = passes_over(traffic);
  if (ways.empty()) return std::nullopt;
  const PassShape shape = shape_of(traffic);
  double ms = 0;
  if (const auto known = kept_.fastest_ways.find(shape); known != kept_.fastest_ways.end()) {
    ms = time_briefly(ways.at(known->second));
  } else {
    std::vector<double> trial_ms(ways.size());
    std::ranges::transform(ways, trial_ms.begin(),
                           [&](const TimeCalls& way) { return time_briefly(way); });
    const auto fastest = std::ranges::min_element(trial_ms);
    kept_.fastest_ways.emplace(shape, fastest - trial_ms.begin());
    ms = *fastest;
  }
  double& shortest = shortest_ms_.try_emplace(shape, ms).first->second;
  return shortest = std::min(shortest, ms);
}

std::vector<TimeCalls> LimitTimer::passes_over(const Traffic& traffic) {
  cuda::GpuRun* gpu = kernel_.gpu_run();
  if (gpu == nullptr)
    return cpu_passes(traffic, kernel_.problem(),
                      [&](const std::string& source) { return load(source); });
  // The GPU has its own copies of the arrays, and needs only to know how much of the operand
  // counts.
  return {[gpu, bytes = traffic.read.back().size()](Index calls) {
    return gpu->time_streaming(calls, bytes);
  }};
}

PassShape LimitTimer::shape_of(const Traffic& traffic) const {
  PassShape shape{static_cast<Index>(kernel_.variant.device), kernel_.problem().parts()};
  const auto& rows = traffic.gathered;
  shape.insert(shape.end(),
               {rows ? rows->row_bytes : 0, rows ? rows->operand.size() : 0, traffic.read.size()});
  for (const auto* arrays : {&traffic.read, &traffic.written}) {
    for (const auto array : *arrays) shape.push_back(array.size());
  }
  return shape;
}

const Module* LimitTimer::load(const std::string& source) {
  if (!kept_.modules.contains(source)) kept_.modules.emplace(source, compile(source));
  const std::optional<Module>& module = kept_.modules.at(source);
  return module ? &*module : nullptr;
}

std::optional<Module> LimitTimer::compile(const std::string& source) const try {
  if (compiler_.fault()) return std::nullopt;
  return compiler_.compile(source);
} catch (const KernelError&) {
  // Flags that break the pass must not fail a case whose own kernel was built beforehand.
  return std::nullopt;
}

// The first calls bring the caches into the pass's own state. A pass that is as long as this has
// far outgrown them, and a cold one starts without them.
double LimitTimer::time_briefly(const TimeCalls& pass) const {
  constexpr double longest_cached_pass_ms = 10;
  const auto shortest_of = [&](int samples) {
    return std::ranges::min(take_samples(pass, {.samples = samples, .warmup_calls = 0}, evict_).ms);
  };
  const double first = shortest_of(1);
  return evict_ || first > longest_cached_pass_ms ? first : std::min(first, shortest_of(2));
}

}  // namespace spbench
