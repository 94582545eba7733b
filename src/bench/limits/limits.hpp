// The limits that a kernel is held against: the fastest passes that move its bytes.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/timing/sampling.hpp"
#include "bench/limits/traffic.hpp"

namespace spbench {

/// The device, the threads and the sizes of a pass's arrays.
using PassShape = std::vector<Index>;

/// What the cases on one matrix share, so that only the first of them pays for it.
struct KeptPasses {
  std::map<std::string, std::optional<Module>> modules;  ///< By their source.
  std::map<PassShape, std::size_t> fastest_ways;         ///< In this round.
};

/// Times one case's limits. Use it within the life of the case's Team.
class LimitTimer {
 public:
  /// The passes run where the kernel does.
  LimitTimer(const Kernel& kernel, Compiler compiler, Evict evict, KeptPasses& kept);

  /// Times the pass over these bytes a few times more, and returns its shortest time so far. It
  /// overwrites what is written. It is empty if the device has no such pass.
  std::optional<double> take_turn(const Traffic& traffic);

 private:
  std::vector<TimeCalls> passes_over(const Traffic& traffic);
  PassShape shape_of(const Traffic& traffic) const;
  const Module* load(const std::string& source);
  std::optional<Module> compile(const std::string& source) const;
  double time_briefly(const TimeCalls& pass) const;

  const Kernel& kernel_;
  Compiler compiler_;
  Evict evict_;
  KeptPasses& kept_;
  std::map<PassShape, double> shortest_ms_;
};

}  // namespace spbench
