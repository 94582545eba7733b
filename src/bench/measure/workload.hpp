// An operation on one matrix, in the form that the measuring protocol drives.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/timing/call_clock.hpp"
#include "bench/check/check.hpp"
#include "bench/limits/limits.hpp"
#include "data/dense/result_entries.hpp"

namespace spbench {

/// The milliseconds that several calls in a row took together.
struct CallTimes {
  double ms = 0;
  double exchange_ms = 0;          ///< The part of that in which processes exchanged data.
  std::vector<double> steps_ms{};  ///< For each of the operation's steps.
};

/// What one call, or one step of it, has to do.
struct Cost {
  double flops = 0;
  Index bytes = 0;
  double limit_ms = 0;
  std::optional<double> gather_limit_ms{};
  std::vector<Cost> steps{};  ///< If the steps get records of their own.

  void operator+=(const Cost& other) {
    flops += other.flops;
    bytes += other.bytes;
    limit_ms += other.limit_ms;
  }
};

/// Named numbers that only one operation has, such as CP's count of iterations.
using Figures = std::vector<std::pair<std::string, double>>;

struct Checked {
  CheckResult verdict;
  std::vector<double> step_errors{};  ///< If the steps get records of their own.
  std::optional<double> fit{};
  std::optional<double> log_likelihood{};
  Figures figures{};
  std::vector<double> history{};
  std::optional<Index> result_entries{};  ///< Of a sparse result.
};

/// Its constructor prepares its kernels. Under --mpi, every process makes the same calls.
class Workload {
 public:
  Workload() = default;
  virtual ~Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  /// Puts the bench's operands where a call takes them from.
  virtual void write_operands(const Team& team) = 0;
  /// It is called again and again between the samples, and may overwrite whatever a call rewrites.
  virtual Cost measure_cost(LimitTimer& limits, const Team& team) = 0;
  /// Spoils all that a call must write.
  virtual void poison(const Team& team) = 0;
  virtual CallTimes time_calls(Index calls, const Team& team) = 0;
  /// Of this process's part of the result. No Team may be alive.
  virtual Checked check() = 0;
  /// Once the check has passed.
  virtual CaseResult result() const = 0;
};

inline Cost cost_of(const Traffic& traffic, LimitTimer& limits) {
  return {traffic.flops, traffic.bytes(), limits.take_turn(traffic).value_or(0)};
}

/// Times the steps of an algorithm inside the same calls as the whole, so that each step finds the
/// caches as the one before left them.
class StepClock {
 public:
  explicit StepClock(std::size_t steps) : batch_{.steps_ms = std::vector<double>(steps)} {}

  /// Leaves out the time since the last step ended.
  void resume() { elapsed_ms_ = time_.elapsed_ms(); }

  template <class Step>
  void end(Step step, bool counts_in_whole = true) {
    const double earlier = std::exchange(elapsed_ms_, time_.elapsed_ms());
    batch_.steps_ms[static_cast<std::size_t>(step)] += elapsed_ms_ - earlier;
    if (counts_in_whole) batch_.ms += elapsed_ms_ - earlier;
  }

  const CallTimes& batch() const { return batch_; }

 private:
  CallTimes batch_;
  CallClock time_;
  double elapsed_ms_ = 0;
};

}  // namespace spbench
