#pragma once
#include <chrono>
#include <optional>

namespace spbench {

class Stopwatch {
 public:
  double elapsed_ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Runs `body`, and adds its milliseconds to a time that may have none yet.
template <class Body>
void time_into(std::optional<double>& ms, const Body& body) {
  const Stopwatch time;
  body();
  ms = ms.value_or(0) + time.elapsed_ms();
}

}  // namespace spbench
