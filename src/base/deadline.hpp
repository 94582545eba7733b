#pragma once

#include <optional>
#include <string>

#include "base/stopwatch.hpp"
#include "spbench/error.hpp"

namespace spbench {

class Timeout : public KernelError {
 public:
  using KernelError::KernelError;
};

/// A case notices its timeout by itself, and the process goes on, unless a call never returns. So
/// it gets this much longer before it is stopped by force.
inline constexpr double timeout_grace_seconds = 1;

/// The reason in the record of a case that passed `--timeout`.
std::string timeout_reason(double seconds);

/// A time limit that starts when the object is made. Without `seconds`, it never passes.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(std::optional<double> seconds) : seconds_(seconds) {}

  bool has_passed() const { return seconds_ && time_.elapsed_ms() >= *seconds_ * 1000; }
  /// Throws Timeout if it has passed.
  void enforce() const;
  /// How long to wait in `poll`: until the deadline, or for `most_ms` if that is sooner.
  int wait_ms(int most_ms) const;

 private:
  std::optional<double> seconds_;
  Stopwatch time_;
};

}  // namespace spbench
